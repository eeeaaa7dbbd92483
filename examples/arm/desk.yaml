# A desk for the SO-101. Try: deskplan solve examples/arm/desk.yaml --rig physics

bins:
  sink:  {takes: [mug]}
  tray:  {takes: [pen]}
  shelf: {takes: [book]}

# In physics each object is a 25 mm block with a marker. A real arm ignores this section.
objects:
  mug_1:    {kind: mug}
  mug_2:    {kind: mug}
  pen_1:    {kind: pen, x: 0.24, y: 0.1}  # metres ahead of and left of the arm's base; optional
  book_1:   {kind: book}
  gadget_1: {kind: gadget}

# No part of the arm may enter these boxes.
safety:
  keep_out:
    laptop: {x: [0.38, 0.7], y: [-0.2, 0.2]}
