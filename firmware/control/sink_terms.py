"""The fixed terms of the loop that holds a model's sink. The host designs its gains round them."""

TRIM_S = 3.0  # in which the integrator adds as much as BELLY_SINK_P
PITCH_MEMORY_S = 15.0
LEAD = 0.5  # of each step of the elevator is added to it, to hurry the servo
RATE_LEAD = 0.9  # likewise of the pitch rate: else the elevator's own lift would seem a gust
MOST_SCALE = 0.9  # of the gains: in slower flight, more would outrun the servo
