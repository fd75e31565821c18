/* Two versions of posix_spawn, as glibc has. Each returns its own number. */
int old_spawn(void) { return 1001; }
int new_spawn(void) { return 1002; }
__asm__(".symver old_spawn, posix_spawn@OLD");
__asm__(".symver new_spawn, posix_spawn@@NEW");
