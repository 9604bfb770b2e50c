"""Step and frequency responses of a control loop, and its margins. No Qt.

samples = Samples(t_s, target, measurement, output, injection)
step_response(samples).overshoot_pct.value
bode = frequency_response(samples, Chirp(start_hz=0.1, end_hz=8, duration_s=30))
margins(bode).phase_deg.value

A figure that the data does not support has the value None and a `reason` to show instead.
Samples that cannot be analysed at all raise InputError.
"""
