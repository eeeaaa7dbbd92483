import cv2
import numpy as np
import pytest

from deskplan.hardware.sight.backdrop import Backdrop
from deskplan.hardware.sight.patch import crop
from deskplan.hardware.sight.pixels import outlines
from tests.pictures import (
    BLACK,
    BLUE,
    DESK,
    RED,
    STEEL,
    WHITE,
    ball,
    bar,
    desk,
    jpeg,
    noisy,
    shaded,
)


def found(image, empty=None, ignore=None):
    patches = Backdrop(desk() if empty is None else empty).patches(image, ignore)
    return sorted(patches, key=lambda patch: patch.centre[0])


def assert_at(patches, *centres, within=1.0):
    assert np.array([patch.centre for patch in patches]) == pytest.approx(
        np.array(centres), abs=within
    )


def three_things():
    image = bar(desk(), (150, 200), (140, 14), 30, BLUE)
    return ball(bar(image, (330, 300), (60, 30), 100, STEEL), (500, 150), 25, WHITE)


THREE = (150, 200), (330, 300), (500, 150)


@pytest.mark.parametrize("angle", [0, 30, 90, 135, 179])
def test_a_patch_has_the_centre_axis_and_size_of_its_thing(angle):
    image = bar(desk(), (300, 200), (160, 20), angle, RED)
    (patch,) = found(image)
    assert_at([patch], (300, 200), within=0.5)
    assert 0 <= patch.angle < 180 and abs((patch.angle - angle + 90) % 180 - 90) < 0.5
    assert (patch.length, patch.width) == pytest.approx((160, 20), abs=2.5)
    assert patch.area == pytest.approx(
        cv2.contourArea(outlines((image != DESK).any(axis=2))[0]), rel=0.01
    )


@pytest.mark.parametrize("channels", [1, 3], ids=["grey", "coloured"])
@pytest.mark.parametrize("deviation", [3, 10, 30])
def test_noise_makes_nothing_and_hides_nothing(deviation, channels):
    empty = noisy(desk(), deviation, 0, channels)
    assert found(noisy(desk(), deviation, 1, channels), empty) == []
    assert_at(found(noisy(three_things(), deviation, 2, channels), empty), *THREE, within=2)


def test_a_change_of_light_and_jpeg_make_nothing_and_hide_nothing():
    y, x = np.mgrid[-1:1:480j, -1:1:640j]
    light = ((0.8 + 0.15 * x - 0.1 * y**2)[..., None] * [1.1, 1, 0.85]).astype(np.float32)
    assert found(jpeg(noisy(desk() * light, 3, 0), 70)) == []
    assert_at(found(jpeg(noisy(three_things() * light, 3, 0), 70)), *THREE, within=1.5)


def test_a_large_pale_thing_is_not_taken_for_a_change_of_light():
    assert_at(found(bar(desk(), (200, 240), (300, 300), 0, WHITE)), (200, 240))


def test_a_camera_shaken_by_a_pixel_sees_nothing_new():
    assert found(np.roll(three_things(), 1, axis=1), three_things()) == []


@pytest.mark.parametrize("softness", [0, 8], ids=["hard", "soft"])
def test_a_shadow_is_no_part_of_its_thing(softness):
    image = shaded(desk(), ball(desk(), (322, 212), 30, BLACK), softness)
    assert_at(found(ball(image, (300, 200), 30, RED)), (300, 200), within=1.5)


def test_the_soft_shadow_of_something_out_of_view_is_nothing():
    assert found(shaded(desk(), ball(desk(), (300, 200), 70, BLACK), 12)) == []


def test_a_thing_of_the_very_colour_of_a_shadow_is_found():
    assert_at(found(shaded(desk(), bar(desk(), (300, 200), (60, 30), 20, BLACK))), (300, 200))


def test_a_clear_barrel_joins_the_ends_of_its_pen():
    barrel = shaded(desk(), bar(desk(), (300, 200), (200, 10), 0, BLACK), softness=6)
    image = bar(bar(barrel, (260, 200), (120, 14), 0, BLACK), (393, 200), (14, 14), 0, BLACK)
    (pen,) = found(image)
    assert pen.length == pytest.approx(200, abs=4)


@pytest.mark.parametrize("colour", [BLUE, RED], ids=["unlike", "alike"])
def test_things_that_touch_are_separated(colour):
    image = ball(ball(desk(), (300, 200), 30, RED), (360, 200), 30, colour)
    assert_at(found(image), (300, 200), (360, 200))


def test_a_ball_against_the_side_of_a_pen_is_separated():
    image = ball(bar(desk(), (300, 200), (200, 16), 0, BLUE), (340, 226), 20, RED)
    assert_at(found(image), (300, 200), (340, 226), within=1.5)


@pytest.mark.parametrize(
    "parts",
    [
        [((250, 200), (100, 36), RED), ((350, 200), (100, 8), STEEL)],
        [((250, 200), (120, 24), WHITE), ((325, 200), (30, 20), BLACK)],
        [((250, 200), (140, 18), RED), ((330, 208), (24, 70), BLACK)],
        [((250, 200), (50, 50), WHITE), ((245, 195), (20, 20), BLACK)],
    ],
    ids=["screwdriver", "marker", "hammer", "tag"],
)
def test_a_thing_of_several_colours_and_parts_is_one(parts):
    image = desk()
    for centre, size, colour in parts:
        bar(image, centre, size, 0, colour)
    (patch,) = found(image)
    assert patch.area == pytest.approx((image != DESK).any(axis=2).sum(), rel=0.1)


def test_what_is_ignored_is_left_out_and_what_is_beside_it_is_not():
    arm = bar(desk(), (200, 240), (400, 100), 0, BLACK)
    ignore = (arm != DESK).any(axis=2)
    image = ball(arm, (300, 311), 20, RED)
    assert_at(found(image, ignore=ignore), (300, 311))
    (patch,) = found(image, ignore=ignore)
    assert patch.area == pytest.approx((image == RED).all(axis=2).sum(), rel=0.1)
    assert found(image, ignore=np.ones_like(ignore)) == []


def test_only_what_has_arrived_in_a_bin_is_new():
    before = three_things()[250:350, 280:380]
    assert_at(found(ball(before.copy(), (20, 20), 12, RED), before), (20, 20))


def test_a_covered_lens_is_not_a_clear_desk():
    assert found(np.zeros_like(desk()), three_things())


def test_a_crop_shows_the_thing_without_its_neighbour():
    image = ball(bar(desk(), (100, 60), (200, 16), 35, BLUE), (140, 30), 15, RED)
    picture = crop(image, found(image)[0])  # it runs off the picture's corner
    assert picture.shape == (224, 224, 3) and tuple(picture[112, 112]) == BLUE
    assert not cv2.inRange(picture, (150, 0, 0), (255, 100, 100)).any()
