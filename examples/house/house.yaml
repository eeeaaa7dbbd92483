# deskplan solve examples/house/house.yaml
#
#   +---------+---------+---------+
#   | kitchen     lab      office |     The robot is told the goal and nothing else.
#   +---   ---+---   ---+---   ---+     Lengths are in metres.
#   | R         hallway           |
#   +-----   ------+------   -----+
#   |   utility    |   storage    |
#   +--------------+--------------+

goal:
  fetch: {object: red box, to: lab}

rooms:
  hallway: {x: [0, 12], y: [4, 6]}
  kitchen: {x: [0, 4], y: [6, 10]}
  lab:     {x: [4, 8], y: [6, 10]}
  office:  {x: [8, 12], y: [6, 10]}
  utility: {x: [0, 6], y: [0, 4]}
  storage: {x: [6, 12], y: [0, 4]}

doors:
  kitchen_door: {between: [hallway, kitchen]}
  lab_door:     {between: [hallway, lab]}
  office_door:  {between: [hallway, office]}
  utility_door: {between: [hallway, utility]}
  storage_door: {between: [hallway, storage]}
  west_door:    {between: [kitchen, lab], at: 7}
  east_door:    {between: [lab, office], at: 7}

furniture:
  counter: {x: [0, 3], y: [9.5, 10]}
  bench:   {x: [5, 7], y: [9, 10]}
  desk:    {x: [10.5, 12], y: [9, 10]}
  boiler:  {x: [0, 1], y: [0, 1], tall: true}
  shelves: {x: [10, 10.5], y: [0, 2.5], tall: true}

objects:
  red_box:  {kind: box, colour: red, in: storage, at: [7, 1]}
  blue_box: {kind: box, colour: blue, in: office, at: [8.5, 9.5]}
  mug:      {kind: mug, in: kitchen, at: [1, 9.8]}
  key:      {kind: key, in: office, at: [11, 9.3]}
  toolbox:  {kind: toolbox, in: storage, at: [11.5, 0.5]}   # behind the shelves

station: {in: utility, at: [5, 0.5]}
robot: {in: hallway, at: [0.7, 5], battery: 100}
