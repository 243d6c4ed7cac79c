# shellcheck shell=sh
# foreign_symbols NM FILE prints what the library in FILE needs beyond its port.

foreign_symbols() {
    symbols=$("$1" -g "$2") || return
    printf '%s\n' "$symbols" | awk '
        # The default port asks by weak names for what the C library and the linker may have.
        $1 == "w" && $2 ~ /^(_?sbrk|__malloc_sbrk_(start|base)|\.(startof|sizeof)\..*)$/ { next }
        $1 == "w" && $2 ~ /^__(start|stop)_lull_statics$/ { next }
        NF == 2 { wanted[$2] }
        NF == 3 { defined[$3] }
        END {
            if (!("lull_init" in defined)) print "lull_init is not defined"
            for (name in wanted) if (!(name in defined) && name !~ /^lull_port_/) print name
        }'
}
