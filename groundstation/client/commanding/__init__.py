"""Commanding one vehicle: requests that outlast lost packets. No I/O, and no clock."""
