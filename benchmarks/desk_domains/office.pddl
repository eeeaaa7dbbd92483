; Typed STRIPS. The goal names each object's bin.
(define (domain office)
  (:requirements :strips :typing)
  (:types thing box)
  (:predicates (loose ?t - thing) (atop ?t ?u - thing) (bare ?t - thing) (gripped ?t - thing)
               (boxed ?t - thing ?b - box) (suits ?t - thing ?b - box)
               (shut ?b - box) (ajar ?b - box) (idle) (docked))
  (:action grab
    :parameters (?t - thing)
    :precondition (and (loose ?t) (bare ?t) (idle))
    :effect (and (gripped ?t) (not (loose ?t)) (not (bare ?t)) (not (idle)) (not (docked))))
  (:action lift-off
    :parameters (?t ?u - thing)
    :precondition (and (atop ?t ?u) (bare ?t) (idle))
    :effect (and (gripped ?t) (bare ?u)
                 (not (atop ?t ?u)) (not (bare ?t)) (not (idle)) (not (docked))))
  (:action set-aside
    :parameters (?t - thing)
    :precondition (gripped ?t)
    :effect (and (loose ?t) (bare ?t) (idle) (not (gripped ?t))))
  (:action stow
    :parameters (?t - thing ?b - box)
    :precondition (and (gripped ?t) (suits ?t ?b) (ajar ?b))
    :effect (and (boxed ?t ?b) (idle) (not (gripped ?t))))
  (:action unlatch
    :parameters (?b - box)
    :precondition (and (shut ?b) (idle))
    :effect (and (ajar ?b) (not (shut ?b)) (not (docked))))
  (:action dock
    :parameters ()
    :precondition (idle)
    :effect (docked)))
