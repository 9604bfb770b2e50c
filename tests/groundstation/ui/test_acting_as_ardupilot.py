from groundstation.client.protocol.framing import mavlink
from groundstation.ui.plan.page import PlanPage
from tests.groundstation.ui.handling import scenario


def test_the_window_knows_its_own_vehicle_whatever_the_heartbeat_says(new_cockpit, tmp_path):
    text = "duration_s = 60\n[params]\nACT_AS_ARDUPILOT = 1\n"
    cockpit = new_cockpit(scenario(tmp_path, text), pages=[PlanPage], sensors="ideal")
    vehicle = cockpit.session.vehicle
    makers = (mavlink.MAV_AUTOPILOT_ARDUPILOTMEGA, mavlink.MAV_AUTOPILOT_GENERIC)
    for acts, mode in ((1, "stabilised"), (0, "mission"), (1, "manual")):
        vehicle.set_param("ACT_AS_ARDUPILOT", acts)
        cockpit.fly(1.1)
        cockpit.settle()
        assert (vehicle.autopilot, vehicle.read_only) == (makers[not acts], False)
        request = vehicle.set_mode(mode)
        cockpit.settle()
        assert (request.error, vehicle.mode_name) == ("", mode)
        assert cockpit.session.vehicle is vehicle
