"""What is added to, and left out of, LIBERO's scene description."""

from xml.etree.ElementTree import Element, SubElement, fromstring, tostring

from capable_ros.robot.joints import JOINTS

ARM_JOINTS = tuple(f"robot0_{joint}" for joint in JOINTS)
FINGER_JOINTS = ("gripper0_finger_joint1", "gripper0_finger_joint2")


def edit_scene(xml: str, *, servo: bool, visuals: bool) -> str:
    """Adds an idle lock to each arm joint and, with `servo`, position servos."""
    root = fromstring(xml)
    locks = SubElement(root, "equality")
    for joint in ARM_JOINTS:
        # MuJoCo's default equality is soft enough to drift by a milliradian.
        stiff = {"solref": "0.004 1", "solimp": "0.9999 0.9999 0.001"}
        SubElement(locks, "joint", stiff, name=f"{joint}_lock", joint1=joint, active="false")
    if servo:
        _add_servos(root)
    if not visuals:
        _drop_visuals(root)
    return tostring(root, encoding="unicode")


def _add_servos(root: Element) -> None:
    """Integrating actuators ramp their target within a tick, so one call steps the whole tick."""
    actuators = SubElement(root, "actuator")
    for joint in (*ARM_JOINTS, *FINGER_JOINTS):
        SubElement(
            actuators,
            "general",
            name=f"{joint}_servo",
            joint=joint,
            dyntype="integrator",
            biastype="affine",
            actearly="true",
            ctrllimited="false",
        )
    for body in root.iterfind(".//body[@name='robot0_link1']/..//body"):
        body.set("gravcomp", "1")


def _drop_visuals(root: Element) -> None:
    """Textures and visual meshes are nine tenths of a scene's memory and load time."""
    world = root.find("worldbody")
    assert world is not None
    for element in world.iter():
        element.attrib.pop("material", None)
    for geom in world.iter("geom"):
        # Only group 0 carries mass. robosuite looks every geom up by name, so each has to stay.
        inert = geom.get("contype") == geom.get("conaffinity") == "0"
        if inert and geom.get("group") == "1" and geom.attrib.pop("mesh", ""):
            geom.attrib.update(type="sphere", size="0.001")
    used = {geom.get("mesh") for geom in world.iter("geom")}
    for assets in root.findall("asset"):
        assets[:] = [a for a in assets if a.tag == "mesh" and a.get("name") in used]
