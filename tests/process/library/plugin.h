/* What each build of plugin.c exports, as `plugin`. */
#ifndef TESTS_PROCESS_PLUGIN_H
#define TESTS_PROCESS_PLUGIN_H

enum {
    PLUGIN_SPACE = 128 << 10
};

struct plugin {
    void **in_data;
    void **in_bss;
    void **space; /* of PLUGIN_SPACE bytes in .bss, aligned to a page */
    void **(*local)(void);
};

#endif
