// The floor plan. The agent has no geometry, so its map borrows the walls of the rooms that it
// knows from the truth. A journal with no truth gets a list of rooms instead.

const HOUSE = { width: 460, height: 350, margin: 14, smallest: 4 };

const built = new Map(everyRow.filter((row) => row.truth).map((row) => [row.name, row.truth]));
const corners = [...built.values()]
  .filter((part) => part.role === "room")
  .flatMap(({ x, y }) => [0, 1].map((end) => ({ x: x[end], y: y[end] })));
const floor = projection(corners, HOUSE);

function drawMap(things) {
  const all = (role) => things.filter((thing) => thing.role === role);
  const [rooms, objects, [robot]] = [all("room"), all("object"), all("robot")];
  const lying = objects.filter((thing) => thing.room);
  const missing = objects.filter((thing) => thing.missing);
  const places = [["Hand", objects.filter((thing) => !thing.room && !thing.missing)]];
  if (missing.length) places.push(["Missing", missing]);
  if (!corners.length) {
    const inside = (room) => things.filter((thing) => thing.room === room.name);
    return [placeList([...places, ...rooms.map((room) => [room.name, inside(room)])])];
  }

  const walled = (thing) => {
    const { x, y, along } = built.get(thing.name);
    return { x, y, along, fittings: [], ...thing };
  };
  const labels = new Labels(HOUSE);
  const radius = floor.scale > 20 ? 8 : 5;
  const isPlaced = (thing) => thing?.x !== undefined;
  const stations = all("station").map(walled).filter(isPlaced);
  const robotAt = isPlaced(robot) && floor.project(robot);
  const heaps = heapsOf(lying.filter(isPlaced), radius, robotAt);
  const named = [
    ...heaps.filter(({ members }) => members.length === 1),
    ...stations.map((station) => ({ point: floor.project(station), members: [station] })),
  ];
  const drawnRooms = rooms.map((room) => drawRoom(walled(room), labels));
  for (const { point } of new Set([...heaps, ...named])) labels.avoid(point, radius);
  if (robotAt) labels.avoid(robotAt, radius);
  const map = svg(
    "svg",
    { class: "map", viewBox: `0 0 ${HOUSE.width} ${HOUSE.height}`, role: "img" },
    drawnRooms,
    all("door").map(walled).map(drawDoor),
    stations.map((station) => drawStation(station, radius)),
    heaps.map((heap) => drawHeap(heap, radius)),
    robotAt && [drawRobot(robot, radius), labels.add(robotAt, radius, "robot")],
    heaps.length < 20 &&
      named.map(({ point, members: [thing] }) =>
        labels.add(point, radius, thing.name, thing.occupied ? "occupied" : ""),
      ),
  );
  const crowded = heaps.flatMap(({ members }) => (members.length > 1 ? members : []));
  places.push(...Map.groupBy(crowded, (thing) => thing.room));
  const list = placeList(places);
  if (typeof robot?.battery === "number") {
    list.append(html("dt", {}, "Battery"), html("dd", {}, `${robot.battery}%`));
  }
  return [map, drawKey(), list];
}

/** Objects whose discs would overlap share one, and none lies under the robot. */
function heapsOf(objects, radius, robotAt) {
  const heaps = [];
  const isNear = (a, b) => Math.hypot(a.x - b.x, a.y - b.y) < 2 * radius;
  for (const object of objects) {
    const point = floor.project(object);
    if (robotAt && isNear(point, robotAt)) {
      point.x = robotAt.x + (point.x < robotAt.x ? -2 : 2) * (radius + 1);
    }
    const heap = heaps.find((h) => h.members[0].room === object.room && isNear(h.point, point));
    if (heap) heap.members.push(object);
    else heaps.push({ point, members: [object] });
  }
  return heaps;
}

function drawHeap({ point, members }, radius) {
  if (members.length === 1) return disc(members[0], point, radius);
  const heap = {
    name: `${members.length} objects`,
    text: members.map((each) => each.name).join(", "),
    count: members.length,
    differs: members.some((each) => each.differs),
    concerned: members.some((each) => each.concerned),
  };
  return disc(heap, point, Math.max(radius, 9));
}

function drawKey() {
  const box = (className) => svg("rect", { x: 2, y: 2, width: 14, height: 14, class: className });
  const path = (d, className) => svg("path", { d, class: className });
  const symbols = {
    robot: path("M9 1L17 9L9 17L1 9z", "robot"),
    "last trip": path("M1 9H17", "trail"),
    "3 objects": [
      svg("circle", { cx: 9, cy: 9, r: 8, class: "body", style: colourOf({}) }),
      svg("text", { x: 9, y: 13, class: "initial" }, 3),
    ],
    charger: box("station"),
    "shut door": path("M1 9H17", "door shut"),
    furniture: box("furniture"),
    tall: box("furniture tall"),
    scanned: box("room scanned"),
    restricted: box("room restricted"),
    "cut off": box("room cut_off"),
    differs: svg("circle", { cx: 9, cy: 9, r: 7, class: "ring differs" }),
  };
  const entry = ([words, symbol]) =>
    html("span", {}, svg("svg", { class: "map", viewBox: "0 0 18 18" }, symbol), words);
  return html("p", { class: "key" }, Object.entries(symbols).map(entry));
}

function rectangle({ x, y }, className) {
  const topLeft = floor.project({ x: x[0], y: y[1] });
  const size = { width: (x[1] - x[0]) * floor.scale, height: (y[1] - y[0]) * floor.scale };
  return svg("rect", { ...topLeft, ...size, class: className });
}

function drawRoom(room, labels) {
  const fits = Math.max(2, Math.floor(((room.x[1] - room.x[0]) * floor.scale) / 6.2));
  const middle = floor.project({ x: (room.x[0] + room.x[1]) / 2, y: (room.y[0] + room.y[1]) / 2 });
  // Near the top wall, since the robot and its viewpoints keep to the middle.
  middle.y = Math.min(middle.y, floor.project({ x: 0, y: room.y[1] }).y + 13);
  const state = ["restricted", "cut_off", "scanned"].find((flag) => room[flag]) ?? "";
  const name = shorten(room.name, fits);
  labels.avoid(middle, 3.1 * name.length, 7);
  return svg(
    "g",
    {},
    svg("title", {}, `${room.name}: ${room.text}${room.scanned ? ", scanned" : ""}`),
    rectangle(room, `room ${state}`),
    room.fittings.map((piece) => rectangle(piece, piece.tall ? "furniture tall" : "furniture")),
    svg("text", { ...middle, class: "room-name" }, name),
    fits >= 10 &&
      svg("text", { x: middle.x, y: middle.y + 12, class: "room-state" }, state.replace("_", " ")),
  );
}

function drawDoor(door) {
  const { x, y } = floor.project(door);
  const [dx, dy] = door.along === "x" ? [floor.scale / 2, 0] : [0, floor.scale / 2];
  return [
    svg(
      "path",
      { d: `M${x - dx} ${y - dy}L${x + dx} ${y + dy}`, class: door.shut ? "door shut" : "door" },
      svg("title", {}, `${door.name}: ${door.text}`),
    ),
    door.differs && svg("circle", { cx: x, cy: y, r: dx + dy + 3, class: "ring differs" }),
  ];
}

function drawStation(station, radius) {
  const { x, y } = floor.project(station);
  const side = 2 * radius + 6;
  return svg(
    "rect",
    { x: x - side / 2, y: y - side / 2, width: side, height: side, rx: 3, class: "station" },
    svg("title", {}, `${station.name}: ${station.text}`),
  );
}

function drawRobot(robot, radius) {
  const { x, y } = floor.project(robot);
  const r = radius + 2;
  const trail = (robot.trail ?? []).map(([x, y]) => floor.project({ x, y }));
  return [
    svg("polyline", { points: trail.map((p) => `${p.x},${p.y}`).join(" "), class: "trail" }),
    svg(
      "path",
      { d: `M${x} ${y - r}L${x + r} ${y}L${x} ${y + r}L${x - r} ${y}z`, class: "robot" },
      svg("title", {}, `the robot: ${robot.text}`),
    ),
  ];
}
