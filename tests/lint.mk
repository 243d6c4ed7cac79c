# Formatting and static checks.
