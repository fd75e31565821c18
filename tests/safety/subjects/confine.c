/* confine RULE... -- COMMAND...: runs a command as a batch system, a container or an older kernel would.
 * deny=CALL:ERRNO fails a system call, by number, and kill=CALL kills for it.
 * limit=RESOURCE:SOFT:HARD sets a limit. user=ID drops root.
 * Status 77 means that a rule is not allowed here. */
#include <grp.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

static int on_call(unsigned call, unsigned action) {
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, action),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    const struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
}

static int apply(const char* rule) {
    unsigned number, error;
    struct rlimit limit;
    if (sscanf(rule, "deny=%u:%u", &number, &error) == 2) return on_call(number, SECCOMP_RET_ERRNO | error);
    if (sscanf(rule, "kill=%u", &number) == 1) return on_call(number, SECCOMP_RET_KILL_PROCESS);
    if (sscanf(rule, "limit=%u:%lu:%lu", &number, &limit.rlim_cur, &limit.rlim_max) == 3)
        return setrlimit(number, &limit);
    if (sscanf(rule, "user=%u", &number) == 1) return setgroups(0, 0) || setgid(number) || setuid(number);
    return 1;
}

int main(int argc, char** argv) {
    int i = 1;
    for (; i < argc && strcmp(argv[i], "--") != 0; ++i) {
        if (apply(argv[i]) != 0) return perror(argv[i]), 77;
    }
    execvp(argv[i + 1], argv + i + 1);
    return perror(argv[i + 1]), 127;
}
