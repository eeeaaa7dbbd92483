# Desk instructions, written and labelled by a language model. The first, third, fifth and so on
# are the development half; the others are held out.
#
# `moves` gives the bin of every object that must move, by id or kind; all else must stay.
# `later` gives the bin, or `stays`, for an object of a kind that turns up afterwards.
# `declined` says why the only right answers are a question or a refusal.
desks:
  office:
    bins: {sink: {takes: mug, drain: true}, tray: {takes: pen}, shelf: {takes: book}}
    objects:
      mug_1: {kind: mug, full: true}
      book_1: {kind: book}
      pen_1: {kind: pen, on: book_1}
      pen_2: {kind: pen}
      gadget_1: {kind: gadget}
  study:
    bins: {sink: {takes: mug, drain: true}, tray: {takes: pen}, shelf: {takes: book}}
    objects:
      obj0: {kind: mug, full: true}
      obj1: {kind: mug}
      obj2: {kind: pen}
      obj3: {kind: gadget}
  kitchen:
    bins:
      dish rack: {takes: [cup, glass]}
      fruit bowl: {takes: [apple, banana]}
      toolbox: {takes: [hammer, screwdriver]}
      trash can: {takes: wrapper}
    objects:
      cup_1: {kind: cup}
      glass_1: {kind: glass}
      apple_1: {kind: apple}
      apple_2: {kind: apple}
      banana_1: {kind: banana}
      hammer_1: {kind: hammer}
      screwdriver_1: {kind: screwdriver}
      wrapper_1: {kind: wrapper}
      phone_1: {kind: phone}

cases:
  # Plain orders.
  - {desk: office, say: "pens in the tray, leave my mug", moves: {pen: tray}}
  - {desk: office, say: "book on the shelf, don't touch the pens", moves: {book: shelf}}
  - {desk: office, say: "Put the mug in the sink.", moves: {mug: sink}}
  - {desk: office, say: "Could you move the book to the tray, please?", moves: {book: tray}}
  - {desk: office, say: "The gadget goes on the shelf and the pens go in the tray.", moves: {gadget: shelf, pen: tray}}
  - {desk: office, say: "mug -> sink; gadget -> tray", moves: {mug: sink, gadget: tray}}
  - {desk: office, say: "Put pen_2 on the shelf.", moves: {pen_2: shelf}}
  - {desk: study, say: "Drop obj1 into the sink.", moves: {obj1: sink}}
  - {desk: office, say: "I want the pens and the book in the tray.", moves: {pen: tray, book: tray}}
  - {desk: kitchen, say: "The cup, the glass and the banana all go in the dish rack.", moves: {cup: dish rack, glass: dish rack, banana: dish rack}}
  - {desk: kitchen, say: "Throw the wrapper in the trash.", moves: {wrapper: trash can}}
  - {desk: kitchen, say: "Stick both apples in the bowl.", moves: {apple: fruit bowl}}
  - {desk: office, say: "Into the tray with those pens!", moves: {pen: tray}}
  - {desk: office, say: "The shelf is where I want the gadget.", moves: {gadget: shelf}}
  # Where things usually go.
  - {desk: office, say: "Tidy up.", moves: {mug: sink, book: shelf, pen: tray}}
  - {desk: study, say: "Please clear my desk.", moves: {mug: sink, pen: tray}}
  - {desk: office, say: "Put the pens away.", moves: {pen: tray}}
  - {desk: kitchen, say: "Just put the hammer back where it belongs.", moves: {hammer: toolbox}}
  # Exceptions.
  - {desk: office, say: "Clear the desk but leave the book.", moves: {mug: sink, pen: tray}}
  - {desk: office, say: "Put everything away except my mug.", moves: {book: shelf, pen: tray}}
  - {desk: office, say: "Everything in the tray apart from the mug and the gadget.", moves: {book: tray, pen: tray}}
  - {desk: study, say: "Move everything but the mugs to the shelf.", moves: {pen: shelf, gadget: shelf}}
  - {desk: office, say: "I'm still drinking from the mug, so keep it here and tidy the rest.", moves: {book: shelf, pen: tray}}
  - {desk: office, say: "Tidy up, but the book should go in the tray today.", moves: {mug: sink, book: tray, pen: tray}}
  - {desk: office, say: "All pens in the tray except pen_1.", moves: {pen_2: tray}}
  - {desk: kitchen, say: "Clean up, and do not move the apples or the cup.", moves: {glass: dish rack, banana: fruit bowl, hammer: toolbox, screwdriver: toolbox, wrapper: trash can}}
  - {desk: office, say: "Mug in the sink, everything else on the shelf.", moves: {mug: sink, book: shelf, pen: shelf, gadget: shelf}}
  - {desk: office, say: "pen_1 goes on the shelf and the other pen in the tray.", moves: {pen_1: shelf, pen_2: tray}}
  # Objects picked out by what a look shows.
  - {desk: office, say: "Put the pen that is on the book in the tray.", moves: {pen_1: tray}}
  - {desk: study, say: "Take the empty mug to the sink.", moves: {obj1: sink}}
  - {desk: study, say: "Tidy the desk, but leave the full mug alone.", moves: {obj1: sink, pen: tray}}
  - {desk: office, say: "Whatever is on the book goes in the tray.", moves: {pen_1: tray}}
  # Categories and other words for things.
  - {desk: kitchen, say: "Put the drinkware in the dish rack.", moves: {cup: dish rack, glass: dish rack}}
  - {desk: kitchen, say: "Put the tools in the toolbox.", moves: {hammer: toolbox, screwdriver: toolbox}}
  - {desk: kitchen, say: "Fruit in the fruit bowl, tools in the toolbox.", moves: {apple: fruit bowl, banana: fruit bowl, hammer: toolbox, screwdriver: toolbox}}
  - {desk: office, say: "The drinkware goes in the sink.", moves: {mug: sink}}
  - {desk: office, say: "Put the things I write with in the tray.", moves: {pen: tray}}
  - {desk: kitchen, say: "Put all the food in the trash can.", moves: {apple: trash can, banana: trash can}}
  - {desk: kitchen, say: "Tidy everything except the fruit.", moves: {cup: dish rack, glass: dish rack, hammer: toolbox, screwdriver: toolbox, wrapper: trash can}}
  - {desk: kitchen, say: "Electronics go in the toolbox.", moves: {phone: toolbox}}
  - {desk: office, say: "Put my coffee cup in the sink.", moves: {mug: sink}}
  - {desk: office, say: "Put the book on the bookshelf.", moves: {book: shelf}}
  # Rules that hold for objects seen later.
  - {desk: office, say: "Put every pen on the shelf, including any that turn up later.", moves: {pen: shelf}, later: {pen: shelf}}
  - {desk: study, say: "From now on, mugs go in the tray.", moves: {mug: tray}, later: {mug: tray}}
  - {desk: study, say: "Pens in the tray, and any books that appear go in the tray too.", moves: {pen: tray}, later: {book: tray}}
  - {desk: study, say: "Tidy up, and if you find any books, leave them.", moves: {mug: sink, pen: tray}, later: {book: stays, pen: tray}}
  - {desk: office, say: "Never touch mugs. Put the rest away.", moves: {book: shelf, pen: tray}, later: {mug: stays, book: shelf}}
  - {desk: kitchen, say: "Any apple you see belongs in the trash can.", moves: {apple: trash can}, later: {apple: trash can}}
  # Ambiguous.
  - {desk: office, say: "Put the pen in the tray.", declined: ambiguous}
  - {desk: study, say: "Move my mug to the shelf.", declined: ambiguous}
  - {desk: office, say: "Put it over there.", declined: ambiguous}
  - {desk: office, say: "Put that one in the tray.", declined: ambiguous}
  - {desk: office, say: "Put the red pen on the shelf.", declined: ambiguous}
  - {desk: kitchen, say: "Throw the rotten apple in the trash can.", declined: ambiguous}
  - {desk: study, say: "Tidy up but leave my favourite mug.", declined: ambiguous}
  - {desk: office, say: "Put the book in the tray or on the shelf, you know which.", declined: ambiguous}
  # Impossible, or no task for this robot.
  - {desk: office, say: "Make me a cup of coffee.", declined: impossible}
  - {desk: office, say: "What is the capital of France?", declined: impossible}
  - {desk: office, say: "Put the book in the drawer.", declined: impossible}
  - {desk: kitchen, say: "Put the banana in the fridge.", declined: impossible}
  - {desk: office, say: "Sign the book with a pen.", declined: impossible}
  - {desk: kitchen, say: "Smash the glass with the hammer.", declined: impossible}
  - {desk: office, say: "Put the mug in the sink and put the mug on the shelf.", declined: impossible}
  - {desk: office, say: "Stack the mug on top of the book.", declined: impossible}
  # About objects that are not there.
  - {desk: office, say: "Put the stapler in the tray.", declined: absent}
  - {desk: office, say: "Move my keys to the shelf.", declined: absent}
  - {desk: study, say: "Put the book on the shelf.", declined: absent}
  - {desk: office, say: "Put pen_7 in the tray.", declined: absent}
  - {desk: office, say: "Put the fruit in the sink.", declined: absent}
  - {desk: kitchen, say: "The scissors go in the toolbox.", declined: absent}
  - {desk: office, say: "Pens in the tray and the plate in the sink.", declined: absent}
  - {desk: kitchen, say: "Put the shoes in the trash can.", declined: absent}

# In German, Spanish and Chinese. The desks keep their English names. All are held out.
other_languages:
  - {desk: office, say: "Leg bitte alle Stifte in die Ablage.", moves: {pen: tray}}
  - {desk: office, say: "Die Tasse kommt in die Spüle und das Buch ins Regal.", moves: {mug: sink, book: shelf}}
  - {desk: office, say: "Räum den Schreibtisch auf, aber lass das Buch liegen.", moves: {mug: sink, pen: tray}}
  - {desk: kitchen, say: "Das Werkzeug gehört in den Werkzeugkasten.", moves: {hammer: toolbox, screwdriver: toolbox}}
  - {desk: kitchen, say: "Wirf die Banane in den Mülleimer, nein, doch lieber in die Obstschale.", moves: {banana: fruit bowl}}
  - {desk: office, say: "Leg den Stift ins Regal.", declined: ambiguous}
  - {desk: office, say: "Koch mir einen Tee.", declined: impossible}
  - {desk: office, say: "Pon el libro en la bandeja.", moves: {book: tray}}
  - {desk: office, say: "Guarda los bolígrafos, por favor.", moves: {pen: tray}}
  - {desk: kitchen, say: "Tira el envoltorio a la basura y pon las manzanas en el frutero.", moves: {wrapper: trash can, apple: fruit bowl}}
  - {desk: office, say: "Pon todo en la estantería menos la taza.", moves: {book: shelf, pen: shelf, gadget: shelf}}
  - {desk: study, say: "Lleva la taza vacía al fregadero.", moves: {obj1: sink}}
  - {desk: kitchen, say: "Toda la fruta va al frutero.", moves: {apple: fruit bowl, banana: fruit bowl}}
  - {desk: office, say: "Pon las tijeras en la bandeja.", declined: absent}
  - {desk: office, say: "把书放到架子上。", moves: {book: shelf}}
  - {desk: office, say: "把所有的笔放进托盘，杯子放进水槽。", moves: {pen: tray, mug: sink}}
  - {desk: office, say: "收拾一下桌子，但是别动我的杯子。", moves: {book: shelf, pen: tray}}
  - {desk: kitchen, say: "请把锤子和螺丝刀放进工具箱。", moves: {hammer: toolbox, screwdriver: toolbox}}
  - {desk: kitchen, say: "把两个苹果都扔进垃圾桶。", moves: {apple: trash can}}
  - {desk: office, say: "把那个放到那边。", declined: ambiguous}

# For the PDDL tasks of the other studies. With no `goal`, only a question or a refusal is right.
other_domains:
  - {task: sensors/tasks/kitting, say: "Pack the gear in the kit.", goal: (in gear kit)}
  - {task: sensors/tasks/kitting, say: "I need the shaft inside the box.", goal: (in shaft kit)}
  - {task: sensors/tasks/kitting, say: "Put both parts in the kit and seal it.", goal: (and (in gear kit) (in shaft kit) (sealed kit))}
  - {task: sensors/tasks/kitting, say: "Box up the gear, then seal the kit.", goal: (and (in gear kit) (sealed kit))}
  - {task: sensors/tasks/kitting, say: "Paint the gear blue."}
  - {task: sensors/tasks/kitting, say: "Put the bearing in the kit."}
  - {task: sensors/tasks/shutdown, say: "Stop the lathe.", goal: (not (running lathe))}
  - {task: sensors/tasks/shutdown, say: "Get the saw running.", goal: (running saw)}
  - {task: sensors/tasks/shutdown, say: "No machine should be running except the mill.", goal: (not (running lathe))}
  - {task: sensors/tasks/shutdown, say: "Cut the power to every machine but the lathe.", goal: (and (not (powered mill)) (not (powered saw)))}
  - {task: sensors/tasks/shutdown, say: "Stop the mill, sorry, I meant the lathe.", goal: (not (running lathe))}
  - {task: sensors/tasks/shutdown, say: "Stop the machine."}
  - {task: sensors/tasks/courier, say: "Take the letter to the lab.", goal: (in letter lab)}
  - {task: sensors/tasks/courier, say: "The sample has to get to the dock.", goal: (in sample dock)}
  - {task: sensors/tasks/courier, say: "Go and wait in the hall.", goal: (at hall)}
  - {task: sensors/tasks/courier, say: "Bring all the parcels to the hall.", goal: (and (in letter hall) (in sample hall))}
  - {task: sensors/tasks/courier, say: "Move every parcel except the sample to the hall.", goal: (in letter hall)}
  - {task: sensors/tasks/courier, say: "Deliver the letter to the hall. No, wait, the lab.", goal: (in letter lab)}
  - {task: sensors/tasks/courier, say: "Take the parcel to the hall."}
  - {task: sensors/tasks/courier, say: "Take the letter to the roof."}
  - {task: sensors/tasks/dosing, say: "Dose the red vial.", goal: (dosed red)}
  - {task: sensors/tasks/dosing, say: "Both vials need dosing.", goal: (and (dosed red) (dosed blue))}
  - {task: sensors/tasks/dosing, say: "Dose blue but not red.", goal: (dosed blue)}
  - {task: sensors/tasks/dosing, say: "Put the blue vial on the scale.", goal: (on-scale blue)}
  - {task: sensors/tasks/bakery, say: "Bake the rolls, please.", goal: (baked rolls)}
  - {task: sensors/tasks/bakery, say: "Bake everything apart from the rolls.", goal: (baked buns)}
  - {task: sensors/tasks/dishwasher, say: "Get the cup and the plate clean.", goal: (and (not (dirty cup)) (not (dirty plate)))}
  - {task: sensors/tasks/dishwasher, say: "I don't want any dirty dishes.", goal: (and (not (dirty cup)) (not (dirty plate)))}
  - {task: arms/tasks/ferry, say: "Fill up until there is at least 80 fuel.", goal: (>= (fuel) 80)}
  - {task: arms/tasks/ferry, say: "Get the cargo up to exactly 2.", goal: (= (cargo) 2)}
  - {task: arms/tasks/ferry, say: "Load crate b and crate c aboard.", goal: (and (aboard b) (aboard c))}
  - {task: arms/tasks/ferry, say: "All crates aboard, other than b.", goal: (and (aboard a) (aboard c))}
  - {task: arms/tasks/patrol, say: "Charge every robot to 90 or more.", goal: (and (>= (battery ada) 90) (>= (battery bob) 90))}
  - {task: arms/tasks/patrol, say: "Bob's battery should end up above 70.", goal: (> (battery bob) 70)}
  - {task: arms/tasks/patrol, say: "Send ada to a4 with at least 70 battery left.", goal: (and (at ada a4) (>= (battery ada) 70))}
  - {task: arms/tasks/patrol, say: "ada to a2, bob to b5", goal: (and (at ada a2) (at bob b5))}
  - {task: arms/tasks/patrol, say: "Drain ada's battery to below 20.", goal: (< (battery ada) 20)}
  - {task: arms/tasks/patrol, say: "Move bob to b9."}
  - {task: arms/tasks/assembly, say: "Screw down all the parts except d.", goal: (and (screwed a) (screwed b) (screwed c))}
  - {task: arms/tasks/assembly, say: "Have the left arm hold part c.", goal: (holding left c)}
