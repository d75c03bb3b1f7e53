"""Files of inflection tables: a module for each format, all behind `base.TableFormat`."""
