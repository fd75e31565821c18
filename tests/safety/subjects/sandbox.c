/* Programs that take rights away from themselves. */
#include <errno.h>
#include <grp.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdatomic.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "tests/safety/subjects/common.h"

__attribute__((weak)) int likwid_markerWriteFile(const char* path);

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define ALLOW(call) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)

/* Kills for any call but those that this program makes by itself, and getpid, which raise and abort need. */
static struct sock_filter only_the_usual[] = {
    LOAD(nr),
    ALLOW(SYS_futex),
    ALLOW(SYS_write),
    ALLOW(SYS_munmap),
    ALLOW(SYS_mprotect),
    ALLOW(SYS_brk),
    ALLOW(SYS_clone),
    ALLOW(435), /* clone3, which older headers lack. */
    ALLOW(SYS_rseq),
    ALLOW(SYS_set_robust_list),
    ALLOW(SYS_rt_sigaction),
    ALLOW(SYS_rt_sigprocmask),
    ALLOW(SYS_getrandom),
    ALLOW(SYS_clock_gettime),
    ALLOW(SYS_clock_nanosleep),
    ALLOW(SYS_nanosleep), /* Before glibc 2.31. */
    ALLOW(SYS_wait4),
    ALLOW(SYS_getpid),
    ALLOW(SYS_exit),
    ALLOW(SYS_exit_group),
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_madvise, 0, 2),
    LOAD(args[2]),
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, MADV_DONTNEED, 3, 4),
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mmap, 0, 3),
    LOAD(args[3]),
    BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, MAP_POPULATE | MAP_SHARED, 1, 0),
    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
};

/* The argument says how: by "prctl" for this thread and its new ones, or by "syscall" for all. */
static void confine(void) {
    const struct sock_fprog filter = {sizeof only_the_usual / sizeof *only_the_usual, only_the_usual};
    puts("confining");
    REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    if (strcmp(arguments[0], "prctl") == 0) {
        REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
    } else {
        REQUIRE(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, &filter) == 0);
    }
}

static void* confined_thread(void* unused) {
    mark("in a thread", 2);
    return unused;
}

static void do_everything(void) {
    run_in_thread(confined_thread, 0);
    work(10);
    for (int i = 0; i < 1000; ++i) { /* Enough to need more memory. */
        char tag[16];
        snprintf(tag, sizeof tag, "tag %d", i);
        mark(tag, 1);
    }
    REQUIRE(!likwid_markerWriteFile || likwid_markerWriteFile("copy") == -EPERM);
    const pid_t child = fork();
    if (child == 0) {
        run_in_thread(confined_thread, 0);
        exit(0);
    }
    int status = 0;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
    puts("done");
}

static void confines_first(void) {
    confine();
    do_everything();
}

static atomic_int rounds;

/* Sleeping makes each of its readings a system call. */
static void* read_counters(void* unused) {
    for (;; ++rounds) {
        start("busy");
        usleep(1);
        stop("busy");
    }
    return unused;
}

static void confines_later(void) {
    pthread_t thread;
    work(5);
    REQUIRE(pthread_create(&thread, 0, read_counters, 0) == 0);
    while (rounds < 10) sleep_ms(1);
    confine();
    do_everything();
}

/* As libseccomp does to learn what the kernel can do. Then comes a filter that the kernel refuses. */
static void only_asks(void) {
    const struct sock_fprog empty = {0, only_the_usual};
    REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, 0) < 0 &&
            syscall(SYS_seccomp, SECCOMP_SET_MODE_STRICT, 1, 0) < 0);
    REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &empty) < 0 && errno == EINVAL);
    work(10);
}

static void is_strict(void) {
    mark("before", 1);
    REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) == 0);
    mark("after", 1);
    syscall(SYS_exit, 0);
}

static void forbids_the_time_stamp_counter(void) {
    work(5);
    REQUIRE(prctl(PR_SET_TSC, PR_TSC_SIGSEGV) == 0);
    start("asleep");
    sleep_ms(50);
    stop("asleep");
    work(5);
}

static void become_nobody(void) { REQUIRE(setgroups(0, 0) == 0 && setgid(65534) == 0 && setuid(65534) == 0); }

/* The argument is a file to overwrite. */
static void gives_up_root(void) {
    work(10);
    become_nobody();
    REQUIRE(!likwid_markerWriteFile || likwid_markerWriteFile(arguments[0]) == -EACCES);
    work(5);
    if (arguments[1]) abort();
}

static void gives_up_root_first(void) {
    become_nobody();
    work(10);
}

static void gives_up_root_for_a_while(void) {
    work(10);
    REQUIRE(setresuid(-1, 65534, -1) == 0);
    REQUIRE(!likwid_markerWriteFile || likwid_markerWriteFile(arguments[0]) == -EACCES);
    sleep_ms(30);
    REQUIRE(setresuid(-1, 0, -1) == 0);
    work(5);
}

/* The arguments are the new root, and a file to write in it. */
static void changes_root(void) {
    work(10);
    REQUIRE(chroot(arguments[0]) == 0 && chdir("/") == 0);
    REQUIRE(!likwid_markerWriteFile || likwid_markerWriteFile(arguments[1]) == 0);
}

static void locks_its_memory(void) {
    const struct rlimit limit = {6 << 20, 6 << 20};
    REQUIRE(setrlimit(RLIMIT_MEMLOCK, &limit) == 0);
    if (geteuid() == 0) become_nobody();
    REQUIRE(mlockall(MCL_FUTURE) == 0);
    mark("locked", 1);
    REQUIRE(mmap(0, 4 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
}

SCENARIOS(SCENARIO(confines_first), SCENARIO(confines_later), SCENARIO(only_asks), SCENARIO(is_strict),
          SCENARIO(forbids_the_time_stamp_counter), SCENARIO(gives_up_root), SCENARIO(gives_up_root_first),
          SCENARIO(gives_up_root_for_a_while), SCENARIO(changes_root), SCENARIO(locks_its_memory))
