# Adapts a server whose tools are not named or shaped like ours. Try:
#   deskplan check-rig examples/rig/layout.yaml --rig examples/rig/rig.yaml
#   deskplan solve examples/rig/layout.yaml --rig examples/rig/rig.yaml

mcp: python workcell.py            # run in this folder; or a URL

tools:                             # by our names
  look:
    tool: scan_table               # the server's name
    reply:                         # our field: JMESPath over the server's reply
      objects: "detections[].{id: tag, kind: label, x: position[0], y: position[1]}"
  pick:
    tool: grasp
    arguments: {target: item_id}   # the server's argument: JMESPath over ours
    fixed: {speed: 0.2}
    ok: success                    # this server reports failure as data
    reply: {holding: grasped}
  place:
    tool: drop_into
    arguments: {container: bin}
    ok: success
  home:
    tool: go_to_pose
    fixed: {name: rest}
    ok: success

safety:
  forbidden: [gadget]              # by id or kind
