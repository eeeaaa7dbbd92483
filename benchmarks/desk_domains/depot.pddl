; One predicate says where everything is, the arm has a pose, and each bin counts what it holds.
(define (domain depot)
  (:requirements :strips :typing)
  (:types site pose level - object ware crate - site)
  (:constants floor - site rest work - pose)
  (:predicates (at ?w - ware ?s - site) (top ?w - ware) (held ?w - ware) (empty-hand)
               (posed ?p - pose) (sealed ?c - crate) (unsealed ?c - crate)
               (filled ?c - crate ?n - level) (next ?n ?m - level))
  (:action from-floor
    :parameters (?w - ware)
    :precondition (and (empty-hand) (at ?w floor) (top ?w))
    :effect (and (held ?w) (posed work) (not (posed rest)) (not (empty-hand)) (not (at ?w floor))))
  (:action from-ware
    :parameters (?w ?v - ware)
    :precondition (and (empty-hand) (at ?w ?v) (top ?w))
    :effect (and (held ?w) (top ?v) (posed work)
                 (not (posed rest)) (not (empty-hand)) (not (at ?w ?v))))
  (:action to-floor
    :parameters (?w - ware)
    :precondition (held ?w)
    :effect (and (at ?w floor) (empty-hand) (not (held ?w))))
  (:action to-crate
    :parameters (?w - ware ?c - crate ?n ?m - level)
    :precondition (and (held ?w) (unsealed ?c) (filled ?c ?n) (next ?n ?m))
    :effect (and (at ?w ?c) (filled ?c ?m) (empty-hand) (not (held ?w)) (not (filled ?c ?n))))
  (:action unseal
    :parameters (?c - crate)
    :precondition (and (empty-hand) (sealed ?c))
    :effect (and (unsealed ?c) (posed work) (not (posed rest)) (not (sealed ?c))))
  (:action retract
    :parameters ()
    :precondition (and (empty-hand) (posed work))
    :effect (and (posed rest) (not (posed work)))))
