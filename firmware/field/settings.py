"""The parameters of one wired board: its calibration, its transmitter and its radio.

They have a table and a file of their own. So they are at hand before the autopilot is, and outlast
a change of aircraft or a reset to the defaults. A ground station sees them after the plane's.
"""

from firmware.declarations import Declarations

declare = Declarations()

# fmt: off
# For each of the three sensors: an offset and a scale for each axis, in that order.
ACC = declare.param("ACC_OFFSET_X", 0, -5, 5, "m/s2", "Taken from the accelerometer's reading.")
declare.param("ACC_OFFSET_Y", 0, -5, 5, "m/s2", "Taken from the accelerometer's reading.")
declare.param("ACC_OFFSET_Z", 0, -5, 5, "m/s2", "Taken from the accelerometer's reading.")
ACC_SCALE = declare.param("ACC_SCALE_X", 0, 0, 1.5, "", "Then multiplies it; 0 is not calibrated.")
declare.param("ACC_SCALE_Y", 0, 0, 1.5, "", "Then multiplies it; 0 is not calibrated.")
declare.param("ACC_SCALE_Z", 0, 0, 1.5, "", "Then multiplies it; 0 is not calibrated.")
IMU_TURN = declare.param("IMU_ROLL", 0, -180, 180, "deg", "The IMU's turn from the wiring's axes.")
declare.param("IMU_PITCH", 0, -90, 90, "deg", "The IMU's turn from the wiring's axes.")
declare.param("IMU_YAW", 0, -180, 180, "deg", "The IMU's turn from the wiring's axes.")
MAG = declare.param("MAG_OFFSET_X", 0, -8, 8, "G", "Taken from the compass's reading.")
declare.param("MAG_OFFSET_Y", 0, -8, 8, "G", "Taken from the compass's reading.")
declare.param("MAG_OFFSET_Z", 0, -8, 8, "G", "Taken from the compass's reading.")
MAG_SCALE = declare.param("MAG_SCALE_X", 0, 0, 2, "", "Then multiplies it; 0 is not calibrated.")
declare.param("MAG_SCALE_Y", 0, 0, 2, "", "Then multiplies it; 0 is not calibrated.")
declare.param("MAG_SCALE_Z", 0, 0, 2, "", "Then multiplies it; 0 is not calibrated.")
MAG_TURN = declare.param("MAG_ROLL", 0, -180, 180, "deg", "The compass's turn, likewise.")
declare.param("MAG_PITCH", 0, -90, 90, "deg", "The compass's turn, likewise.")
declare.param("MAG_YAW", 0, -180, 180, "deg", "The compass's turn, likewise.")
GYRO = declare.param("GYRO_OFFSET_X", 0, -0.5, 0.5, "rad/s", "Taken from the gyro's reading.")
declare.param("GYRO_OFFSET_Y", 0, -0.5, 0.5, "rad/s", "Taken from the gyro's reading.")
declare.param("GYRO_OFFSET_Z", 0, -0.5, 0.5, "rad/s", "Taken from the gyro's reading.")
PITOT_ZERO = declare.param("PITOT_ZERO", 0, -500, 500, "Pa", "What the pitot reads in still air.")
BATT_SCALE = declare.param("BATT_SCALE", 1, 0.5, 2, "", "Multiplies the battery's measured volts.")

# For each stick: its channel, and the pulses at one end, at rest and at the other end.
RC_ROLL = declare.param("RC_ROLL_CH", 1, 1, 16, "", "The receiver's channel for roll.")
declare.param("RC_ROLL_LEFT", 988, 800, 2200, "us", "Its pulse with the stick fully left.")
declare.param("RC_ROLL_MID", 1500, 800, 2200, "us", "Its pulse with the stick let go.")
declare.param("RC_ROLL_RIGHT", 2012, 800, 2200, "us", "Its pulse with the stick fully right.")
RC_PITCH = declare.param("RC_PITCH_CH", 2, 1, 16, "", "The receiver's channel for pitch.")
declare.param("RC_PITCH_DOWN", 2012, 800, 2200, "us", "Its pulse with the stick fully forward.")
declare.param("RC_PITCH_MID", 1500, 800, 2200, "us", "Its pulse with the stick let go.")
declare.param("RC_PITCH_UP", 988, 800, 2200, "us", "Its pulse with the stick fully back.")
RC_YAW = declare.param("RC_YAW_CH", 4, 1, 16, "", "The receiver's channel for the rudder.")
declare.param("RC_YAW_LEFT", 988, 800, 2200, "us", "Its pulse with the stick fully left.")
declare.param("RC_YAW_MID", 1500, 800, 2200, "us", "Its pulse with the stick let go.")
declare.param("RC_YAW_RIGHT", 2012, 800, 2200, "us", "Its pulse with the stick fully right.")
RC_THR_CH = declare.param("RC_THR_CH", 3, 1, 16, "", "The receiver's channel for the throttle.")
RC_THR_LOW = declare.param("RC_THR_LOW", 988, 800, 2200, "us", "Its pulse when closed.")
RC_THR_HIGH = declare.param("RC_THR_HIGH", 2012, 800, 2200, "us", "Its pulse when fully open.")
RC_ARM_CH = declare.param("RC_ARM_CH", 5, 1, 16, "", "The arm switch's channel: on above 1700 us.")
RC_FLAPS_CH = declare.param("RC_FLAPS_CH", 0, 0, 16, "", "The flap switch's, likewise; 0 is none.")
RC_MODE_CH = declare.param("RC_MODE_CH", 6, 1, 16, "", "The mode switch's channel.")
RC_MODES = declare.param("RC_MODE_LOW", 0, 0, 255, "", "The mode's number below 1300 us.")
declare.param("RC_MODE_MID", 5, 0, 255, "", "The mode's number from 1300 to 1700 us.")
declare.param("RC_MODE_HIGH", 10, 0, 255, "", "The mode's number above 1700 us.")

HIL_SERVOS = declare.param("HIL_SERVOS", 0, 0, 1, "", "1 moves the servos in HIL; never the motor.")
RADIO_RATE = declare.param("RADIO_RATE", 2200, 500, 3000, "B/s", "The most sent to the radio.")
# fmt: on
