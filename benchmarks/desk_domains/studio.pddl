; ADL. What is uncovered, and whether the hand is busy, are derived; the goal is quantified.
(define (domain studio)
  (:requirements :adl :derived-predicates)
  (:types piece drawer sort)
  (:predicates (lying ?p - piece) (over ?p ?q - piece) (carried ?p - piece)
               (inside ?p - piece ?d - drawer) (is ?p - piece ?s - sort)
               (accepts ?d - drawer ?s - sort) (locked ?d - drawer) (uncovered ?p - piece) (busy))
  (:derived (uncovered ?p - piece) (not (exists (?q - piece) (over ?q ?p))))
  (:derived (busy) (exists (?p - piece) (carried ?p)))
  (:action fetch
    :parameters (?p - piece)
    :precondition (and (not (busy)) (lying ?p) (uncovered ?p))
    :effect (and (carried ?p) (not (lying ?p))
                 (forall (?q - piece) (when (over ?p ?q) (not (over ?p ?q))))))
  (:action release
    :parameters (?p - piece)
    :precondition (carried ?p)
    :effect (and (lying ?p) (not (carried ?p))))
  (:action store
    :parameters (?p - piece ?d - drawer)
    :precondition (and (carried ?p) (not (locked ?d))
                       (exists (?s - sort) (and (is ?p ?s) (accepts ?d ?s))))
    :effect (and (inside ?p ?d) (not (carried ?p))))
  (:action unlock
    :parameters (?d - drawer)
    :precondition (and (locked ?d) (not (busy)))
    :effect (not (locked ?d))))
