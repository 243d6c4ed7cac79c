// What the front end knows of a file, and the pass cannot see in its code.
#ifndef LULL_PLUGIN_SETTINGS_HPP
#define LULL_PLUGIN_SETTINGS_HPP

namespace lull
{

struct Settings {
    bool several_cpus;
    bool exempt_file;
    bool is_c;
};

inline Settings settings;

} // namespace lull

#endif
