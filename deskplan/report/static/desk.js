// The desk from above. Whatever has no known position is listed beneath it.

const DESK = { width: 460, height: 290, margin: 46, smallest: 0.15 };
const BIN = { halfWidth: 31, halfHeight: 19, shown: 6 };
const MOST_LABELLED = 24;

const isPlaced = (thing) => thing?.x !== undefined;
const everyPlace = everyRow.flatMap((row) => [row.belief, row.truth]).filter(isPlaced);
const desk = projection(everyPlace, DESK);

// Many rigs never say where the bins are. So that the maps match, both then use the true place.
const binPlaces = new Map(
  everyRow
    .filter((row) => row.truth?.role === "bin")
    .reverse()
    .map(({ name, truth: { x, y } }) => [name, { x, y }]),
);

function drawMap(things) {
  const items = things.filter((thing) => thing.role === "item");
  const bins = things
    .filter((thing) => thing.role === "bin")
    .map((bin) => ({ ...binPlaces.get(bin.name), ...bin }))
    .map((bin) => ({ ...bin, contents: items.filter((item) => item.bin === bin.name) }));
  const at = (where) => items.filter((item) => item.where === where);
  const elsewhere = [
    ["Desk", at("desk").filter((item) => !isPlaced(item))],
    ["Floor", at("floor")],
    ["Not in sight", at(undefined)],
  ];
  const places = [
    ["Gripper", at("gripper")],
    ...bins.filter((bin) => !isPlaced(bin)).map((bin) => [bin.name, bin.contents]),
    ...elsewhere.filter(([, there]) => there.length),
  ];
  const map = everyPlace.length && drawDesk(at("desk").filter(isPlaced), bins.filter(isPlaced));
  return [map, placeList(places)].filter(Boolean);
}

function drawDesk(items, bins) {
  const labels = new Labels(DESK.width);
  const labelled = items.length <= MOST_LABELLED;
  const radius = labelled ? 10 : 4;
  const byName = new Map(items.map((item) => [item.name, item]));
  const stacked = items
    .map((item) => ({ item, level: levelOf(item, byName) }))
    .sort((a, b) => a.level - b.level)
    .map(({ item, level }) => {
      const { x, y } = desk.project(item);
      return { item, point: { x: x + 0.9 * radius * level, y: y - 0.9 * radius * level } };
    });
  for (const { point } of stacked) labels.avoid(point, radius);
  for (const bin of bins) labels.avoid(desk.project(bin), BIN.halfWidth, BIN.halfHeight);

  const binLabel = (bin) =>
    labels.add(desk.project(bin), BIN.halfHeight, bin.name, bin.closed ? "closed" : "");
  const itemLabel = ({ item, point }) => {
    const aside = [item.full && "full", !item.name.startsWith(item.kind) && item.kind];
    return labels.add(point, radius, item.name, aside.filter(Boolean).join(" "));
  };
  return svg(
    "svg",
    { class: "map", viewBox: `0 0 ${DESK.width} ${DESK.height}`, role: "img" },
    scaleBar(),
    bins.map(drawBin),
    stacked.map(({ item, point }) => disc(item, point, radius)),
    bins.map(binLabel),
    labelled && stacked.map(itemLabel),
  );
}

/** How many objects lie beneath it. A mistaken belief may hold a cycle, hence the bound. */
function levelOf(item, byName) {
  let level = 0;
  for (let below = byName.get(item.on); below && level < 6; below = byName.get(below.on)) level++;
  return level;
}

function drawBin(bin) {
  const { x, y } = desk.project(bin);
  const count = bin.contents.length;
  const small = count > 2;
  const slot = (index) =>
    small
      ? { x: x + 18 * ((index % 3) - 1), y: y + (count > 3 ? 17 * Math.floor(index / 3) - 8.5 : 0) }
      : { x: x + 26 * (index - (count - 1) / 2), y };
  return svg(
    "g",
    {},
    svg("title", {}, `${bin.name}: ${bin.contents.map((item) => item.name).join(", ") || "empty"}`),
    svg("rect", {
      x: x - BIN.halfWidth,
      y: y - BIN.halfHeight,
      width: 2 * BIN.halfWidth,
      height: 2 * BIN.halfHeight,
      rx: 7,
      class: bin.closed ? "bin closed" : "bin",
    }),
    count > BIN.shown
      ? svg("text", { x, y: y + 4 }, `${count} in`)
      : bin.contents.map((item, index) => disc(item, slot(index), small ? 8 : 10)),
  );
}

function scaleBar() {
  const metres = 10 ** Math.floor(Math.log10(90 / desk.scale));
  const [left, y] = [12, DESK.height - 10];
  const right = left + metres * desk.scale;
  const length = metres < 1 ? `${Math.round(100 * metres)} cm` : `${metres} m`;
  return [
    svg("path", { d: `M${left} ${y}H${right}`, class: "scale" }),
    svg("text", { x: right + 22, y: y + 4, class: "quiet" }, length),
  ];
}
