#!/bin/sh
# all_lose.sh SWEEP ARGUMENTS: the control. Built without the plugin, each form must lose an object.
"$@" | awk '
    /^# / { why = $0 }
    / points, / && !/in all:/ {
        lost = /^not ok/ && why ~ /live object was (freed|lost|overwritten)|leads to no object/
        failed += !lost
        sub(/^(not )?ok [0-9]+ /, ""); sub(/:.*/, "")
        print (lost ? "ok" : "not ok"), ++count, $0 " loses an object without the plugin"
    }
    /^1\.\./ { ended = 1 }
    END { print "1.." count; exit failed || !ended || !count }'
