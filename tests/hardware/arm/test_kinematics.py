from xml.etree import ElementTree

import mujoco
import numpy as np
import pytest

from deskplan.hardware.arm.kinematics import MODEL, Kinematics, wrap

ARM = Kinematics()


@pytest.fixture
def makers(data):
    """The makers' model, less the meshes that it does not come with."""
    root = ElementTree.parse(data / "so101" / "so101_new_calib.xml").getroot()
    root.remove(root.find("asset"))
    for body in root.iter("body"):
        for geom in body.findall("geom"):
            body.remove(geom)
    return mujoco.MjModel.from_xml_string(ElementTree.tostring(root, encoding="unicode"))


def test_the_grip_is_within_a_millimetre_of_the_makers_model_in_any_pose(makers):
    state = mujoco.MjData(makers)
    errors = []
    for joints in np.random.default_rng(0).uniform(*makers.jnt_range.T, size=(1000, 6)):
        state.qpos[:] = joints
        mujoco.mj_kinematics(makers, state)
        errors.append(np.linalg.norm(ARM.site("grip", joints) - state.site("gripperframe").xpos))
    assert max(errors) < 0.001


def test_joint_limits_and_link_masses_are_the_makers(makers):
    assert ARM.ranges == pytest.approx(makers.jnt_range, abs=1e-3)
    masses = mujoco.MjModel.from_xml_path(str(MODEL)).body_mass
    assert masses[2:] == pytest.approx(makers.body_mass[2:], abs=1e-3)


def test_a_reach_puts_the_grip_on_the_point_with_the_jaw_facing_as_asked():
    random = np.random.default_rng(1)
    for _ in range(50):
        point = random.uniform([0.17, -0.12, 0.012], [0.24, 0.12, 0.03])
        heading = random.uniform(-1.5, 1.5)
        joints = ARM.reach(point, heading, jaw=0.3, lean=0.1)
        assert ARM.site("grip", joints) == pytest.approx(point, abs=0.002)
        assert abs(wrap(ARM.heading(joints) - heading)) < 0.1


def test_a_point_beyond_the_arm_has_no_solution():
    assert ARM.reach(np.array([0.5, 0, 0.012]), 0, jaw=0, lean=0.1) is None


def test_the_balls_enclose_every_corner_of_every_moving_link():
    model = mujoco.MjModel.from_xml_path(str(MODEL))
    state = mujoco.MjData(model)
    state.qpos[:] = joints = np.array([0.4, -0.3, 0.8, 0.5, 1.0, 0.7])
    mujoco.mj_kinematics(model, state)
    for geom in np.flatnonzero(model.geom_bodyid > model.body("base").id):
        for signs in np.ndindex(2, 2, 2):
            offset = model.geom_size[geom] * (np.array(signs) * 2 - 1)
            corner = state.geom_xpos[geom] + state.geom_xmat[geom].reshape(3, 3) @ offset
            assert (np.linalg.norm(ARM.balls(joints) - corner, axis=1) <= ARM.radii + 1e-9).any()
