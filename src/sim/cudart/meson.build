# The shared library, built on the sim_engine dependency.
