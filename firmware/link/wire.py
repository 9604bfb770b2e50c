"""What hilpilot agrees on beyond the MAVLink standard. docs/protocol.md explains it."""

MAGIC = 0xFD
HEADER_SIZE = 10

# A frame's compat_flags byte is its tag in a lockstep batch, and zero outside one.
TAG_POSITION = 0x3F  # 1 for the batch's first frame
TAG_PARITY = 0x40  # alternates from batch to batch, so that a repeat shows
TAG_LAST = 0x80
MAX_BATCH_FRAMES = 16

AUTOPILOT_COMPONENT = 1
RIG_SYSTEM = 200
SENSOR_SYSTEM = 201
SCRIPT_SYSTEM = 202  # what this system sets lasts for one flight, and is never stored

SENSOR_RESET_BIT = 31  # of HIL_SENSOR.fields_updated: a new flight begins
FLAG_LOCKSTEP = 1  # of HIL_ACTUATOR_CONTROLS.flags: this flight began with a reset
FORCE = 21196  # the standard's second parameter for arming or disarming past the checks
PX4_AUTO = 4  # MAVSDK names a mode as this and a sub-mode

CMD_PITCH_MODE = 31010  # MAV_CMD_USER_1
CMD_WATCH_LOOP = 31011  # MAV_CMD_USER_2
CMD_EXCITE_LOOP = 31012  # MAV_CMD_USER_3
CMD_TRY_GAINS = 31013  # MAV_CMD_USER_4
CMD_RUN_IDLE_LOOP = 31014  # MAV_CMD_USER_5

HOLD_PITCH = 0
HOLD_FLIGHT_PATH = 1
HOLD_CLIMB_RATE = 2
HOLD_ALTITUDE = 3

EXCITE_STOP = 0
EXCITE_STEP = 1
EXCITE_DOUBLET = 2
EXCITE_CHIRP = 3

BUTTON_BRAKES = 1  # of MANUAL_CONTROL.buttons
BUTTON_FLAPS = 2
BUTTON_GEAR_UP = 4

# DEBUG_FLOAT_ARRAY.array_id. A loop's id is that of its P gain, and so below these.
ARRAY_READOUTS = 1000
ARRAY_LOAD = 1001

BLACKBOX_STREAM = 2  # of the parameter BBOX_MODE
BLACKBOX_FILE = "blackbox.bin"
BLACKBOX_MAGIC = b"HBBX\x01\0\0\0"  # that file's header, with its format
BLACKBOX_LOOP_FLOATS = 8
BLACKBOX_TAIL_FLOATS = 7
BLACKBOX_FIRST_PIECE = 0x80
TUNNEL_BLACKBOX = 0xBB01  # a payload type, from the range for local use
STORED_MAGIC = b"HBBX\x02\0\0\0"  # the header of a blackbox from flash, which has texts too
TEXT_HEAD = "<BBI"  # of each: its size, its severity, and its time in ms
TEXT_HEAD_SIZE = 6

# A watched loop on the radio.
TUNNEL_SAMPLES = 0xBB02
SAMPLES_HEAD = (
    "<QHB2e"  # the first one's time, the loop's id, the test's shape, the output's limits
)
SAMPLE = "<H2f6e"  # steps after the first, target, measured, output, P, I, D, FF, the test signal
SAMPLE_STEP_US = 10

# For the Setup page, which asks for a TUNNEL with one of three purposes.
TUNNEL_SETUP = 0xBB03
SETUP_LAYOUT = "<11f16H"  # force, gyro, field, pitot, volts, pulses. Then why it cannot be armed.
SETUP_LOOK = 0
SETUP_STEP = 1  # and let nothing arm
SETUP_TILT = 2  # and move the surfaces against any tilt

CONTROLLER_FAILED = "Controller failed: "  # how that status text begins
CRASHED = "Crashed: "  # likewise
RESTARTED = "Restarted by the watchdog, or by a tool"  # an RP2 reports both alike
CONTROLLER_OFF = "The built-in autopilot has control"

DESCRIPTION_FILE = "hilpilot.json"
PACKED = ".gz"  # a wired board holds it so too, and serves that, for the radio's sake
ANSWERS_FILE = "answers.bin"
ANSWER_HEADER = "<HBB"  # of each record there: the message, its index, the payload's size
MAX_MISSION_ITEMS = 256
MAX_FENCE_ITEMS = 48

# The standard's MAV_CMD_NAV_FENCE_*: a polygon's vertices, and circles.
FENCE_INSIDE_POLYGON = 5001
FENCE_OUTSIDE_POLYGON = 5002
FENCE_INSIDE_CIRCLE = 5003
FENCE_OUTSIDE_CIRCLE = 5004
