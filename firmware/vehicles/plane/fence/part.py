"""Importing this, before a plane is built, fits the fence part."""

from firmware.vehicles.plane.commanding.orders import Fitting
from firmware.vehicles.plane.fence.guard import keep_fence

Fitting.fence = keep_fence
