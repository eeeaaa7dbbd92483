# For a real rig: only the bins. The objects are whatever the robot sees.
bins:
  sink:  {takes: [mug]}
  tray:  {takes: [pen]}
  shelf: {takes: [book]}
