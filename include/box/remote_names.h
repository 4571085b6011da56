/* The variables by which box tells sshd's preloaded part about the box. */
#pragma once

/* Holds a shell command that becomes the user's shell, with the box's name in its prompt. */
#define SHELL_VARIABLE "BOX_SHELL"
/* Goes before the name of the user's own LD_PRELOAD, which sessions get back. */
#define SSHD_OWN_PRELOAD "BOX_OWN_"
