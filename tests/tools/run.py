#!/usr/bin/env python3
"""Runs the functions named test_* in some of this folder's modules, and prints TAP.

Usage: run.py BUILD MODULE... [-- BOOT OPTIONS -- QEMU]"""

import importlib
import traceback
from unittest import SkipTest

import support

tests = [(name, test) for module in support.MODULES
         for name, test in vars(importlib.import_module(module)).items()
         if name.startswith("test_")]
failures = 0
print(f"1..{len(tests)}")
for number, (name, test) in enumerate(tests, 1):
    verdict, note = "ok", ""
    try:
        test()
    except SkipTest as why:
        note = f" # SKIP {why}"
    except Exception:
        print("".join(f"# {line}\n" for line in traceback.format_exc().splitlines()), end="")
        verdict, failures = "not ok", failures + 1
    print(verdict, number, name.removeprefix("test_").replace("_", " ") + note, flush=True)
raise SystemExit(failures > 0)
