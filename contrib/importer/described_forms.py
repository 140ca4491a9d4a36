"""What the decoders of AArch64, POWER and LoongArch make of instructions, from describe-forms."""

import json
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Optional, TypedDict


class Use(TypedDict):
    register: str
    operand: int
    role: str


class Linear(TypedDict):
    base: Optional[str]
    index: Optional[str]
    scale: int
    offset: int


class Access(TypedDict):
    address: Linear
    size: int
    loads: bool
    stores: bool
    scattered: bool


class Instruction(TypedDict):
    form: str
    hex: str
    text: str
    extension: str
    reads: list[Use]
    writes: list[Use]
    accesses: list[Access]
    updates: dict[str, Linear]
    flow: str
    target: int
    float: bool
    serializing: bool
    flops: int
    element_bits: int
    vector_bits: int
    timed: dict[str, bool]  # by the cores that can run it


def mnemonic(instruction: Instruction) -> str:
    return instruction["form"].split()[0]


def _ask(build: Path, *arguments: str, encodings: Iterable[str] = ()) -> list[Any]:
    output = subprocess.check_output([build.resolve() / "describe-forms", *arguments],
                                     input="".join(f"{code}\n" for code in encodings), text=True)
    return [json.loads(line) for line in output.splitlines()]


def every_form(build: Path, isa: str, vector_bits: int = 128) -> list[Instruction]:
    """An example of each form."""
    return _ask(build, isa, str(vector_bits))


def describe(build: Path, isa: str, encodings: Iterable[str],
             vector_bits: int = 128) -> list[Optional[Instruction]]:
    """None for what does not decode."""
    return _ask(build, isa, str(vector_bits), "-", encodings=encodings)
