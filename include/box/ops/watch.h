/* The watcher: a process on the host for each run of an agent. docs/turns.md says what it does. */
#pragma once

/* All of box-watch, which only box starts. Returns its status. */
int watch_main(int argc, char **argv);
