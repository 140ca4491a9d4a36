"""What the benchmarks share: the project's folders, and running programs."""

import json
import subprocess
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "contrib/examples"
SAMPLES = ROOT / "contrib/benchmarks/samples"
SUPPORT = ROOT / "contrib/benchmarks/support"


def build_folder(word: str) -> Path:
    """For argparse. Under the relative path ".", `mca` would be looked up on PATH."""
    return Path(word).resolve()


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def succeeds(*command: str | Path) -> bool:
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


def analyzed_loops(mca: Path, *arguments: str | Path) -> list[dict[str, Any]]:
    report = json.loads(output_of(mca, "analyze", "--format=json", *arguments))
    return list(report["loops"])
