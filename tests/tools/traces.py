"""Traces of known events."""

import support  # noqa: F401

import timeline


def slices(*events):
    log = "".join(f"@trace 1 {event}\n" for event in ("begin 1000", *events, "end"))
    converted = timeline.convert(log)
    tracks = {number: name for name, number in converted.tracks.items()}
    return {(tracks[event["tid"]], event["name"]) for event in converted.events
            if event["ph"] == "X"}


def test_a_collection_names_the_pause_of_its_own_cpu():
    assert slices("cpu 0", "pause idle", "cpu 1", "pause allocation", "collection young", "resume",
                  "cpu 0", "resume") == {("CPU 0: collector slices", "idle"),
                                         ("CPU 1: collector slices", "young (allocation)")}


def test_a_trace_may_begin_inside_a_collection():
    assert not slices("cpu 1", "collection young", "resume")
