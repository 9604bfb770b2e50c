"""Marks for the bundler, on the few functions that a profile of the Pico names."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array
    from typing import TypeVar

    Function = TypeVar("Function")


def native(function: "Function") -> "Function":
    """The bundler compiles this function to machine code.

    That is a fifth quicker and four times larger, and a traceback on a board leaves out its line.
    """
    return function


def fixed_point(function: "Function") -> "Function":
    """For a board, the bundler compiles this function with viper. Elsewhere it is plain Python.

    That is some thirty times quicker, for code whose integers all fit 32 bits. It must reach
    arrays through `ptr32`, and pass any other integer from outside through `int`. The 64-bit
    unix port does without, since its viper reads a negative entry as a large positive one.
    """
    return function


def host_only(function: "Function") -> "Function":
    """The bundler leaves this function out, to spare a board's RAM."""
    return function


def ptr32(values: "array[int]") -> "array[int]":
    """Viper's cast, for a `fixed_point` function. The bundler drops this stand-in."""
    return values


def ptr8(octets: bytes) -> bytes:
    """Likewise."""
    return octets
