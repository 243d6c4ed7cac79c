#!/usr/bin/env python3
"""Boots one of the `virt` targets on odd machines and with edited device trees, and prints TAP.

Usage: machines.py TARGET IMAGE QEMU [OPTION...], where IMAGE has kernel/commands.c."""

import re
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

TARGET, IMAGE, *QEMU = sys.argv[1:]
MIB = 1 << 20
GIB = 1 << 30
ARM = TARGET in ("aarch64", "armv7a")
RAM = 0x40000000 if ARM else 0x80000000
ICOUNT = ("-icount", "shift=0,sleep=off")
TESTS = []


def test(*targets):
    return lambda function: TESTS.append(function) if TARGET in (targets or [TARGET]) else None


def run(commands, *options):
    return subprocess.run(
        ["qemu/boot.py", "--timeout", "30", "--", *QEMU, "-kernel", IMAGE, "-append", commands,
         *options], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)


def passes(commands, *options):
    result = run(commands, *options)
    assert result.returncode == 0, result.stdout
    return result.stdout


def stops_with(message, commands, *options):
    output = run(commands, *options).stdout
    assert f"Bail out! {message}" in output and "QEMU exited with 1," in output, output
    return output


def banks(*options, commands="banks"):
    found = re.findall(r"# bank (\w+) (\w+)", passes(commands, *options))
    return [range(int(start, 16), int(start, 16) + int(size, 16)) for start, size in found]


def is_free(address, ranges):
    return any(address in bank for bank in ranges)


def tree_with(nodes="", reservations=""):
    """The options that boot with QEMU's own tree, and this source added to it."""
    tree = str(Path(SCRATCH) / "tree.dtb")
    subprocess.run([*QEMU, "-nic", "none", "-display", "none", "-machine", f"dumpdtb={tree}"],
                   capture_output=True, timeout=30, check=True)
    source = subprocess.check_output(["dtc", "-q", "-O", "dts", tree], text=True)
    source = source.replace("/dts-v1/;", f"/dts-v1/; {reservations}") + f"/ {{ {nodes} }};"
    subprocess.run(["dtc", "-q", "-p", "4096", "-o", tree], input=source, text=True, check=True)
    return "-dtb", tree


def reserved(reg, more=""):
    return ("reserved-memory { #address-cells = <2>; #size-cells = <2>; ranges;"
            f"firmware {{ reg = <{reg}>; {more} }}; }};")


def refuses_tree(fault, *options):
    output = stops_with(f"bad device tree: {fault}", "banks", *options)
    assert "KTAP" not in output, output


@test()
def all_ram_is_found_but_the_kernel_and_the_tree():
    found = banks("-m", "96M")
    assert 93 * MIB < sum(map(len, found)) < 96 * MIB, found
    assert is_free(RAM + 96 * MIB - 1, found) and not is_free(RAM + 96 * MIB, found), found
    assert not is_free(RAM + (2 * MIB if TARGET == "riscv64" else 0), found), found
    assert not is_free(RAM + (2 * MIB if ARM else 94 * MIB), found), found


@test("aarch64", "riscv64")
def four_gibibytes_are_reachable():
    found = banks("-m", "4G", commands="heap=all banks; selftest")
    assert found[-1].stop == RAM + 4 * GIB, found


@test("riscv32")
def ram_beyond_the_address_space_is_left_out():
    found = banks("-m", "3G", commands="heap=all banks; selftest")
    assert found[-1].stop == 4 * GIB - 4096, found


@test("riscv32")
def a_bank_may_end_at_the_last_address():
    passes("heap=1M top-of-memory", "-m", "2G")


@test("riscv64")
def the_firmware_keeps_its_ram():
    assert not is_free(RAM, banks())


@test()
def both_kinds_of_reservation_are_kept_out_of_the_heap():
    first, second = RAM + 16 * MIB, RAM + 32 * MIB
    options = tree_with(reserved(f"0 {first:#x} 0 0x3000"), f"/memreserve/ {second:#x} 0x3000;")
    found = banks(*options, commands="heap=all banks; selftest")
    for start in first, second:
        edges = [is_free(start + offset, found) for offset in (-1, 0, 0x2fff, 0x3000)]
        assert edges == [True, False, False, True], found


@test("riscv64", "riscv32")  # on Arm, QEMU gives an ELF image none
def an_initrd_is_kept_out_of_the_heap():
    size = Path("README.md").stat().st_size
    assert sum(map(len, banks("-initrd", "README.md"))) <= sum(map(len, banks())) - size


@test("armv7a")
def only_whole_sections_of_ram_are_mapped():
    hole = RAM + 16 * MIB
    options = *no_map((hole + 0x800, 0x2000)), "-m", "3G"
    stops_with("CPU fault: data abort on a write", f"write {hole}", *options)
    found = banks(*options, commands="heap=1M banks; selftest")
    assert found[-2].stop == hole and found[-1] == range(hole + MIB, 4 * GIB - MIB), found


def no_map(*ranges):
    cells = (cell for pair in ranges for number in pair for cell in divmod(number, 1 << 32))
    return tree_with(reserved(" ".join(map(hex, cells)), "no-map;"))


@test("aarch64")
def no_map_regions_are_not_mapped():
    """Even an idle CPU may fetch from what is mapped as memory. `banks` tries each bank's ends."""
    odd, block, far = RAM + 16 * MIB + 0x800, RAM + 32 * MIB, RAM + 2 * GIB - 0x1000
    options = *no_map((odd, 0x2000), (block, 2 * MIB), (far, GIB + 0x2000)), "-m", "4G"
    for address in odd, far + GIB // 2:
        stops_with("CPU fault: data abort on a write", f"write {address}", *options)
    found = banks(*options)
    assert [(one.stop, other.start) for one, other in zip(found, found[1:])][-3:] == [
        (odd - 0x800, odd + 0x2800), (block, block + 2 * MIB), (far, far + GIB + 0x2000)], found


@test("aarch64")
def a_kernel_in_a_no_map_region_stops_the_boot():
    refuses_tree("the kernel, at 0x0000000040200000, is in a no-map region",
                 *no_map((RAM + 2 * MIB + 0x1000, 1)))


@test("riscv64", "riscv32")
def a_cpus_own_timebase_comes_first():
    options = tree_with("cpus { timebase-frequency = <5000000>;"
                        "cpu@0 { timebase-frequency = <10000000>; }; };")
    passes("timer-keeps-an-odd-rate", *options, *ICOUNT)


@test()
def a_reservation_of_the_wrong_length_stops_the_boot():
    refuses_tree("a reg property is missing, or not a whole number of ranges",
                 *tree_with(reserved(f"0 {RAM + 16 * MIB:#x} 0x3000")))


@test()
def a_tree_that_reserves_everything_stops_the_boot():
    refuses_tree("all of its memory is reserved",
                 *tree_with(reservations=f"/memreserve/ {RAM:#x} {GIB:#x};"))


@test("riscv64", "riscv32")  # on Arm, QEMU puts its own memory nodes back
def a_tree_whose_memory_misses_the_kernel_stops_the_boot():
    refuses_tree("the kernel, at 0x",
                 *tree_with(f"memory@{RAM:x} {{ reg = <0 {RAM + 32 * MIB:#x} 0 {MIB:#x}>; }};"))


@test()
def a_property_name_far_outside_the_tree_stops_the_boot():
    """QEMU and OpenSBI walk the tree first, and this is damage that both let through."""
    option, path = tree_with('last { victim = "marker"; };')
    tree = Path(path).read_bytes()
    value = tree.index(b"marker")
    Path(path).write_bytes(tree[:value - 4] + b"\x7f\xff\xff\xff" + tree[value:])
    refuses_tree("a property's name is outside the strings block", option, path)


@test()
def a_wild_write_is_reported_with_its_registers():
    cause, address = {"aarch64": ("data abort on a write", "far"),
                      "armv7a": ("data abort on a write", "dfar")}.get(
                          TARGET, ("store access fault", "tval"))
    output = stops_with(f"CPU fault: {cause}", "write 2048")
    registers = {name: int(value, 16) for value, name in re.findall(r"# (0x\w+) (\w+)", output)}
    assert registers[address] == 2048 and 0x5ca1ab1e in registers.values(), output
    assert RAM <= registers["pc"] < registers["sp"] < RAM + 4 * MIB, output


@test()
def a_trap_instruction_is_not_taken_for_a_thread_switch():
    stops_with("CPU fault: ", "trap")


@test()
def spare_cpus_stay_out_of_the_way():
    assert passes("selftest", "-smp", "2").count("KiB of free RAM") == 1


@test("aarch64", "armv7a")
def it_boots_from_el2():
    passes("selftest", "-machine", "virtualization=on")


@test("aarch64")
def it_refuses_el3():
    stops_with("started at EL3", "selftest", "-machine", "secure=on")


@test("aarch64", "riscv64", "riscv32")
def under_icount_the_clock_counts_instructions():
    passes("clock-counts-instructions", *ICOUNT)


@test()
def the_timer_keeps_a_rate_that_does_not_divide_its_own():
    passes("timer-keeps-an-odd-rate", *ICOUNT)


with tempfile.TemporaryDirectory() as SCRATCH:
    print(f"1..{len(TESTS)}")
    for number, function in enumerate(TESTS, 1):
        try:
            function()
            print(f"ok {number} {function.__name__}")
        except AssertionError:
            print(re.sub(r"(?m)^", "# ", traceback.format_exc().rstrip()))
            print(f"not ok {number} {function.__name__}")
