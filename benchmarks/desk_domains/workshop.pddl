; Untyped, and every step can be undone: anything stacks on anything, and goes into any bin.
; The lid must be shut again at the end.
(define (domain workshop)
  (:requirements :strips)
  (:predicates (on-bench ?x) (on ?x ?y) (free ?x) (has ?arm ?x) (ready ?arm) (contains ?bin ?x)
               (lid-up ?bin) (lid-down ?bin))
  (:action take
    :parameters (?arm ?x)
    :precondition (and (ready ?arm) (on-bench ?x) (free ?x))
    :effect (and (has ?arm ?x) (not (ready ?arm)) (not (on-bench ?x)) (not (free ?x))))
  (:action leave
    :parameters (?arm ?x)
    :precondition (has ?arm ?x)
    :effect (and (ready ?arm) (on-bench ?x) (free ?x) (not (has ?arm ?x))))
  (:action unpile
    :parameters (?arm ?x ?y)
    :precondition (and (ready ?arm) (on ?x ?y) (free ?x))
    :effect (and (has ?arm ?x) (free ?y) (not (ready ?arm)) (not (on ?x ?y)) (not (free ?x))))
  (:action pile
    :parameters (?arm ?x ?y)
    :precondition (and (has ?arm ?x) (free ?y))
    :effect (and (ready ?arm) (on ?x ?y) (free ?x) (not (has ?arm ?x)) (not (free ?y))))
  (:action insert
    :parameters (?arm ?bin ?x)
    :precondition (and (has ?arm ?x) (lid-up ?bin))
    :effect (and (ready ?arm) (contains ?bin ?x) (not (has ?arm ?x))))
  (:action extract
    :parameters (?arm ?bin ?x)
    :precondition (and (ready ?arm) (contains ?bin ?x) (lid-up ?bin))
    :effect (and (has ?arm ?x) (not (ready ?arm)) (not (contains ?bin ?x))))
  (:action raise-lid
    :parameters (?arm ?bin)
    :precondition (and (ready ?arm) (lid-down ?bin))
    :effect (and (lid-up ?bin) (not (lid-down ?bin))))
  (:action lower-lid
    :parameters (?arm ?bin)
    :precondition (and (ready ?arm) (lid-up ?bin))
    :effect (and (lid-down ?bin) (not (lid-up ?bin)))))
