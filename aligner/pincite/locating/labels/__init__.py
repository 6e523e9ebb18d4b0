"""Headers, verses and cited labels, as the TOML profiles beside this file describe them. Private."""
