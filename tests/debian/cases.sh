# shellcheck shell=bash disable=SC2016  # Quoted programs in other languages have dollar signs of their own.
# The cases of scripts/test-programs. Each is a different program or library, and has two parts:
#
#   add NAME PACKAGE... [process=REGEX] [varies=REGEX]...
#       PACKAGE    a Debian package that it needs. Choose ones without a system service.
#       process    the name of the program whose profile must have a thread or a parallel region (default: NAME)
#       varies     text in stdout and stderr that differs between two bare runs, such as a time. It is masked.
#   case_NAME() { ... }
#       Runs under "set -euo pipefail" in an empty folder, and must succeed. All files that it leaves there are
#       compared. Those that never come out the same, such as logs, go to $TMPDIR. It may not use the network.
#
# The inputs are in the folder $in, and OMP_NUM_THREADS is 2.
declare in
export HWLOC_COMPONENTS=-gl  # Or hwloc looks for X servers on loopback ports.

make_inputs() {
    /usr/bin/python3 - <<'END'
import math, os, random
rng = random.Random(1)

def write(name, data):
    os.makedirs(os.path.dirname(name) or ".", exist_ok=True)
    with open(name, "wb") as file:
        file.write(data.encode() if isinstance(data, str) else data)
    os.utime(name, (10**9, 10**9))

def letters(alphabet, count): return "".join(rng.choices(alphabet, k=count))
def mutated(text, alphabet, rate): return "".join(rng.choice(alphabet) if rng.random() < rate else c for c in text)
def fasta(sequences): return "".join(f">s{n}\n{sequence}\n" for n, sequence in enumerate(sequences))

# 3 MB of text, and a tree of 200 small files.
words = [letters("abcdefghijklmnop", rng.randint(2, 7)) for _ in range(2000)]
lines = [f"{rng.choice(words)} {n}\n" for n in range(250000)]
write("text", "".join(lines))
for n in range(200):
    write(f"tree/d{n % 10}/f{n}.txt", "".join(lines[n * 20:n * 20 + 500]))

# An image and 8 frames of video.
def plane(width, height, shift):
    return bytes(int(120 + 60 * math.sin((x + shift) / 17) + 50 * math.cos(x * y / 2000)) + rng.randrange(4)
                 for y in range(height) for x in range(width))
write("image.ppm", b"P6\n512 512\n255\n" + plane(3 * 512, 512, 0))
write("video.y4m", b"YUV4MPEG2 W256 H192 F25:1 Ip A1:1 C420jpeg\n" +
      b"".join(b"FRAME\n" + plane(256, 288, 3 * n) for n in range(8)))

# A genome with reads from it, and two families of related sequences.
genome = letters("ACGT", 50000)
write("genome.fa", fasta([genome]))
starts = [rng.randrange(len(genome) - 100) for _ in range(2000)]
write("reads.fq", "".join(f"@r{n}\n{mutated(genome[at:at + 100], 'ACGT', 0.01)}\n+\n{'I' * 100}\n"
                          for n, at in enumerate(starts)))
write("reads.sam", f"@SQ\tSN:s0\tLN:{len(genome)}\n" +
      "".join(f"r{n}\t0\ts0\t{at + 1}\t60\t100M\t*\t0\t0\t{genome[at:at + 100]}\t*\n" for n, at in enumerate(starts)))
write("genes.fa", fasta(mutated(genome[:300], "ACGT", 0.05) for _ in range(40)))
amino = "ACDEFGHIKLMNPQRSTVWY"
protein = letters(amino, 120)
write("proteins.fa", fasta(mutated(protein, amino, 0.15) for _ in range(40)))

# A program to compile and link, and three pages of PostScript.
write("hello.c", '#include <stdio.h>\nint main(void) { return puts("hello") < 0; }\n')
write("pages.ps", "%!PS\n1 1 3 { pop 10 10 300 { 300 400 3 -1 roll 0 360 arc stroke } for showpage } for\n")
END
}

# Compressors and archivers

add xz xz-utils
case_xz() {
    xz -T2 -1 --block-size=256KiB <"$in/text" >text.xz
    xz -T2 -d <text.xz >text
}

add zstd zstd
case_zstd() { zstd -T2 -B512KiB -c "$in/text" >text.zst; }

add pzstd zstd
case_pzstd() { pzstd -q -p2 -1 -c "$in/text" | pzstd -q -p2 -d >text; }

add pigz pigz
case_pigz() { pigz -n -p2 <"$in/text" | tee text.gz | pigz -d >text; }

add pbzip2 pbzip2
case_pbzip2() { pbzip2 -p2 -c "$in/text" >text.bz2; }

add lbzip2 lbzip2
case_lbzip2() { lbzip2 -n2 <"$in/text" | tee text.bz2 | lbzip2 -n2 -d >text; }

add plzip plzip
case_plzip() { plzip -n2 -0 -B256KiB <"$in/text" >text.lz; }

add pixz pixz
case_pixz() { pixz -t -p2 -0 <"$in/text" >text.xz; }

add 7z p7zip-full
case_7z() { 7z a -bso0 -bsp0 -mmt=2 -mx=5 tree.7z "$in/tree/*/*.txt"; }

add lrzip lrzip
case_lrzip() { lrzip -Q -p2 -l -o text.lrz "$in/text"; }

add zpaq zpaq 'varies=^[ 0-9.]+% [0-9:]+ |[0-9.]+ seconds'
case_zpaq() { zpaq add text.zpaq "$in/text" -method 1 -threads 2 -until 2020-01-01; }

add mksquashfs squashfs-tools
case_mksquashfs() {
    mksquashfs "$in/tree" tree.img -processors 2 -mem 64M -mkfs-time 0 -all-time 0 -quiet -no-progress
}

add par2 par2
case_par2() { par2 create -q -q -t2 -r5 -b200 -B "$in" text.par2 "$in/text"; }

# Files and text: C, C++, Rust (rg, fdfind, b3sum) and Go with cgo (restic)

add sort coreutils
case_sort() { sort --parallel=2 -S 100M "$in/text"; }

add git git
case_git() {
    export GIT_{AUTHOR,COMMITTER}_{NAME=Name,EMAIL=name@example.org,DATE=2020-01-01T00:00:00Z}
    export GIT_DIR=$TMPDIR/git GIT_WORK_TREE=$in/tree
    git init -q -b main
    git add .
    git commit -q -m tree
    git grep --threads=2 -c abc HEAD
    git repack -adq --threads=2
    git fsck
    git rev-parse HEAD
}

add rg ripgrep
case_rg() { rg -j2 -n 'a.c' "$in/tree" | sort; }

add fdfind fd-find
case_fdfind() { fdfind -j2 'f1.*txt' "$in/tree" --exec cksum | sort; }

add ag silversearcher-ag
case_ag() { ag --workers 2 --nogroup 'a.c' "$in/tree" | sort; }

add ugrep ugrep
case_ugrep() { ugrep -J2 -rn --sort 'a.c' "$in/tree"; }

add b3sum b3sum
case_b3sum() { b3sum --num-threads 2 "$in/text"; }

add hashdeep hashdeep
case_hashdeep() { hashdeep -j2 -r "$in/tree" | sort; }

add argon2 argon2 'varies=[0-9.]+ seconds'
case_argon2() { echo password | argon2 somesalt -id -t 2 -m 12 -p 2; }

add restic restic
case_restic() {
    export RESTIC_REPOSITORY=$TMPDIR/repository RESTIC_PASSWORD=password
    restic -q init >"$TMPDIR/random-id"
    restic -q backup "$in/text"
    restic -q dump latest "$in/text" >text
}

add msgmerge gettext
case_msgmerge() {
    seq 200 | sed 's/.*/msgid "old text &"\nmsgstr "Text &"\n/' >old.po
    seq 200 | sed 's/.*/msgid "new text &"\nmsgstr ""\n/' >new.pot
    msgmerge -q old.po new.pot
}

# Languages. Their collectors stop threads with signals, and their errors unwind with longjmp.

add java default-jdk-headless
case_java() {
    cat >Sum.java <<'END'
public class Sum {
    static int deep(int n) { return deep(n + 1) + 1; }
    public static void main(String[] arguments) throws Exception {
        System.out.println(java.util.stream.LongStream.range(0, 1000000).parallel().map(n -> n * n % 7).sum());
        Thread thread = new Thread(() -> {
            try { deep(0); } catch (StackOverflowError error) { System.out.println("overflow"); }
        });
        thread.start();
        thread.join();
        System.gc();
        System.out.println(new ProcessBuilder("echo", "child").inheritIO().start().waitFor());
    }
}
END
    java -Xmx128m Sum.java
}

add node nodejs
case_node() {
    node -e '
        const worker = new worker_threads.Worker("require(`worker_threads`).parentPort.postMessage(42)", {eval: true});
        worker.on("message", answer => crypto.pbkdf2(`${answer}`, "salt", 1000, 16, "sha256", (error, key) =>
            console.log(key.toString("hex"), child_process.execSync("echo child").toString())));'
}

add python python3 process=python3
case_python() {
    python3 -c '
import concurrent.futures, multiprocessing, os, subprocess, threading, time, zlib
threading.Thread(target=time.sleep, args=[100], daemon=True).start()
with concurrent.futures.ThreadPoolExecutor(4) as pool:
    print(list(pool.map(zlib.crc32, (bytes(n * 100000) for n in range(8)))))
for method in "fork", "spawn", "forkserver":
    with multiprocessing.get_context(method).Pool(2) as pool:
        print(method, pool.map(abs, range(-5, 0)))
print(subprocess.check_output(["ls", "/proc/self/fd"]))
try:
    os.wait3(os.WNOHANG)
except ChildProcessError:
    print("no children")'
}

add perl perl
case_perl() {
    perl -Mthreads -e '
        my @threads = map { threads->create(sub { eval { die "error $_[0]\n" }; $@ }, $_) } 1 .. 4;
        print $_->join for @threads;
        threads->create(sub { threads->exit })->join;
        fork or exit 3;
        print $? >> 8, "\n" while wait > 0;'
}

add ruby ruby
case_ruby() {
    ruby -e '
        p (1..4).map { |n| Thread.new { catch(:done) { throw :done, (1..n * 1000).sum } } }.map(&:value)
        Thread.new { sleep }.kill.join
        fork { p Thread.new { Fiber.new { Fiber.yield 7 }.resume }.value }
        p Process.waitall.map { |pid, status| status.exitstatus }'
}

add guile guile-3.0 'process=guile.*'
case_guile() {
    guile-3.0 -c '(use-modules (ice-9 threads))
        (define (work n) (call/cc (lambda (return) (gc) (return (length (make-list (* n 10000) n))))))
        (display (n-par-map 2 work (iota 6)))'
}

add sbcl sbcl
case_sbcl() {
    sbcl --noinform --non-interactive --eval '
        (flet ((work (n) (sb-ext:gc) (reduce (function +) (make-list 100000 :initial-element n))))
          (print (mapcar (function sb-thread:join-thread)
                         (loop for n below 4 collect (sb-thread:make-thread (function work) :arguments n)))))'
}

add tclsh tcl tcl-thread
case_tclsh() {
    echo 'package require Thread
        set worker [thread::create -joinable]
        puts [thread::send $worker {expr {2 ** 100}}]
        thread::release $worker
        puts [thread::join $worker]' >threads.tcl
    tclsh threads.tcl
}

add r r-base-core r-cran-data.table process=R
case_r() {
    Rscript -e 'library(data.table); setDTthreads(2); n <- 1:200000; table <- data.table(g = n %% 7, x = n %% 1001)' \
        -e 'print(table[order(x), .(total = sum(x)), keyby = g]); fwrite(table, "table.csv"); try(stop("error"))'
}

add gp pari-gp
case_gp() { echo 'parapply(factor, [2^64 + 1, 2^67 - 1, 10^20 + 1])' | gp -q -D nbthreads=2; }

# Compilers, linkers and debuggers

add mold mold gcc libc6-dev 'process=(ld.)?mold'
case_mold() { gcc -fuse-ld=mold -Wl,--thread-count=2 "$in/hello.c" -o hello && ./hello; }

add lld lld gcc libc6-dev 'process=(ld.)?lld'
case_lld() { gcc -fuse-ld=lld -Wl,--threads=2 "$in/hello.c" -o hello && ./hello; }

add gold binutils gcc libc6-dev 'process=.*gold'
case_gold() { gcc -fuse-ld=gold -Wl,--threads,--thread-count=2 "$in/hello.c" -o hello && ./hello; }

add gdb gdb gcc libc6-dev 'varies=process [0-9]+'
case_gdb() {
    gcc -g "$in/hello.c" -o hello
    gdb -nx -batch -iex 'set debuginfod enabled off' -ex 'maint set worker-threads 2' -ex 'break main' -ex run \
        -ex backtrace -ex continue ./hello
}

# Video and sound

add ffmpeg ffmpeg
case_ffmpeg() { ffmpeg -v warning -filter_threads 2 -i "$in/video.y4m" -vf hflip -threads 2 -c:v ffv1 video.nut; }

add x264 x264 'varies=[0-9.]+ fps'
case_x264() { x264 --no-progress --threads 2 -o video.264 "$in/video.y4m"; }

add x265 x265 'varies=in [0-9.]+s \([0-9.]+ fps\)'
case_x265() { x265 --no-progress --preset ultrafast --pools 2 --frame-threads 2 -o video.265 "$in/video.y4m"; }

add vpxenc vpx-tools
case_vpxenc() { vpxenc -q --codec=vp8 --threads=2 --passes=1 --cpu-used=5 --ivf -o video.ivf "$in/video.y4m"; }

add aomenc aom-tools
case_aomenc() { aomenc -q --threads=2 --rt --cpu-used=8 --passes=1 --ivf -o video.ivf "$in/video.y4m"; }

add dav1d dav1d aom-tools
case_dav1d() {
    aomenc -q --rt --cpu-used=8 --passes=1 --ivf -o video.ivf "$in/video.y4m"
    dav1d -q --threads 2 -i video.ivf -o video.y4m
}

add sox sox
case_sox() {
    sox -R -n -r 48000 -c 2 tone.wav synth 2 sine 440 gain -3
    sox -R --multi-threaded tone.wav slower.wav rate 44100
}

# Images and documents

add convert imagemagick
case_convert() { convert "$in/image.ppm" -blur 0x3 -resize 50% -rotate 17 image.ppm; }

add gm graphicsmagick
case_gm() { gm convert "$in/image.ppm" -blur 0x3 -resize 50% -rotate 17 image.ppm; }

add vips libvips-tools
case_vips() { vips --vips-concurrency=2 gaussblur "$in/image.ppm" image.tif 3; }

add cwebp webp
case_cwebp() { cwebp -quiet -mt "$in/image.ppm" -o image.webp; }

add cjxl libjxl-tools
case_cjxl() { cjxl --quiet --num_threads=2 -e 3 "$in/image.ppm" image.jxl; }

add pngquant pngquant graphicsmagick
case_pngquant() {
    gm convert "$in/image.ppm" -resize 25% image.png
    pngquant 16 image.png
}

add gs ghostscript
case_gs() {
    gs -q -sDEVICE=pgmraw -r100 -dNumRenderingThreads=2 -dMaxBitmap=0 -dBandHeight=100 -o %d.pgm "$in/pages.ps"
}

add mutool mupdf-tools
case_mutool() { mutool draw -q -T 2 -B 64 -o image.pam "$in/image.ppm"; }

# Databases and emulators

add sqlite3 sqlite3
case_sqlite3() {
    sqlite3 data.db 'pragma threads = 2' 'pragma cache_size = 10' 'create table t(word, n)' '.separator " "' \
        ".import $in/text t" 'create index i on t(word)' 'select count(distinct word) from t'
}

# Redis uses jemalloc, and forks to save. The server is redis-check-rdb under another name, so this needs no package
# that has a service. It overwrites its arguments with a title, which ends in the path of its socket.
add redis redis-tools 'process=redis-(server|check-rdb).*|socket'
case_redis() {
    ask() { redis-cli -s "$TMPDIR/socket" "$@"; }
    (exec -a redis-server redis-check-rdb --port 0 --unixsocket "$TMPDIR/socket" --io-threads 2 --dir "$TMPDIR" \
        --logfile "$TMPDIR/log") &
    server=$!
    trap 'kill "$server"' EXIT
    until ask ping &>/dev/null; do kill -0 "$server"; sleep 0.05; done
    seq 200 | sed 's/.*/sadd set member&/' | ask
    ask bgsave
    until [[ $(ask info persistence) == *rdb_bgsave_in_progress:0* ]]; do sleep 0.05; done
    ask info persistence | grep rdb_last_bgsave_status
    ask unlink set
    ask shutdown nosave
    trap - EXIT
    wait "$server"
}

# The largest size of its buffer pool depends on the random address at which that is mapped.
add mariadbd mariadb-server-core 'varies=^[-0-9]+ +[0-9:]+ |process [0-9]+|size_max=[0-9]+'
case_mariadbd() {
    mariadbd --no-defaults --bootstrap --skip-networking --user="$(id -un)" --datadir="$TMPDIR" --log-warnings=0 \
        --secure-file-priv= --innodb-buffer-pool-size=16M --innodb-log-file-size=4M <<END
create database d;
use d;
create table t(n int primary key) engine = InnoDB;
insert into t select seq from seq_1_to_5000;
select sum(n) from t into outfile '$PWD/sum';
END
}

# QEMU's coroutines switch stacks with siglongjmp.
add qemu-img qemu-utils
case_qemu-img() { qemu-img convert -c -f raw -O qcow2 "$in/text" text.qcow2; }

# Programs that sandbox themselves with seccomp

add qemu qemu-system-arm process=qemu-system-aarch64 'varies="(micro)?seconds": [0-9]+'
case_qemu() {
    printf '{"execute": "%s"}\n' qmp_capabilities query-status quit |
        qemu-system-aarch64 -sandbox on,obsolete=deny,elevateprivileges=deny,spawn=deny,resourcecontrol=deny \
            -M virt -smp 2 -m 32 -S -nodefaults -nic none -display none -qmp stdio
}

# A service that forbids itself the system calls of debuggers before its first thread, as systemd's
# SystemCallFilter=~@debug does.
add seccomp python3-seccomp process=python3
case_seccomp() {
    python3 -c '
import seccomp, threading
sandbox = seccomp.SyscallFilter(seccomp.ALLOW)
for call in "ptrace", "perf_event_open", "pidfd_getfd":
    sandbox.add_rule(seccomp.KILL_PROCESS, call)
sandbox.load()
threading.Thread(target=print, args=["in the sandbox"]).start()'
}

# Bioinformatics

add bwa bwa 'varies=[0-9.]+ (CPU |real )?sec'
case_bwa() {
    bwa index -p index "$in/genome.fa"
    bwa mem -t 2 index "$in/reads.fq"
}

add bowtie2 bowtie2 'process=bowtie2-align.*'
case_bowtie2() {
    bowtie2-build -q "$in/genome.fa" index >"$TMPDIR/log"
    bowtie2 -p 2 --reorder -x index -U "$in/reads.fq"
}

add minimap2 minimap2 'varies=::[0-9.]+\*[0-9.]+\]|Real time: .*'
case_minimap2() { minimap2 -t 2 -ax sr "$in/genome.fa" "$in/reads.fq"; }

add samtools samtools
case_samtools() { samtools sort -@ 2 -m 10M -o reads.bam "$in/reads.sam"; }

add fasttree fasttree process=fasttreeMP 'varies=[0-9.]+ seconds'
case_fasttree() { fasttreeMP -quiet -nopr -nt -nosupport "$in/genes.fa"; }

add phmmer hmmer 'varies=^# (CPU time|Mc/sec): .*'
case_phmmer() { head -2 "$in/proteins.fa" | phmmer --cpu 2 - "$in/proteins.fa"; }

add vsearch vsearch
case_vsearch() {
    vsearch --quiet --threads 2 --allpairs_global "$in/genes.fa" --id 0.9 --blast6out - | sort
}

add kalign kalign 'process=kalign.*' 'varies=^\[[-0-9: ]+\]|CPU Time: .*'
case_kalign() { kalign --nthreads 2 -i "$in/proteins.fa" -o aligned.fa; }

add cd-hit cd-hit 'varies=Total CPU time .*|^Started: .*'
case_cd-hit() { cd-hit -T 2 -c 0.75 -i "$in/proteins.fa" -o clusters; }

# Numerics and simulation

add numpy python3-numpy libopenblas0-openmp process=python3
case_numpy() {
    # Whichever BLAS the system prefers, this takes the OpenMP build of OpenBLAS.
    LD_LIBRARY_PATH=$(echo /usr/lib/*/openblas-openmp) python3 -c '
import numpy
a = numpy.random.default_rng(1).random((300, 300))
numpy.save("solution", numpy.linalg.solve(a @ a.T, a))'
}

add scipy python3-scipy process=python3
case_scipy() {
    python3 -c '
import numpy, scipy.fft
numpy.save("spectrum", scipy.fft.fft2(numpy.random.default_rng(1).random((512, 512)), workers=2))'
}

add numexpr python3-numexpr process=python3
case_numexpr() {
    NUMEXPR_NUM_THREADS=2 python3 -c '
import numexpr, numpy
x = numpy.arange(200000.0)
numpy.save("values", numexpr.evaluate("sin(x) + x**2"))'
}

add fftw libfftw3-double3 process=python3
case_fftw() {
    python3 -c '
import ctypes
fftw, n = ctypes.CDLL("libfftw3_omp.so.3"), 256
fftw.fftw_init_threads()
fftw.fftw_plan_with_nthreads(2)
fftw.fftw_plan_dft_2d.restype = ctypes.c_void_p
a, b = (ctypes.c_double * (2 * n**2))(*range(n**2)), (ctypes.c_double * (2 * n**2))()
fftw.fftw_execute(ctypes.c_void_p(fftw.fftw_plan_dft_2d(n, n, a, b, -1, 64 | 2)))  # Estimated, and unaligned.
open("spectrum", "wb").write(b)'
}

add gmx gromacs
case_gmx() {
    local here=$PWD
    cd "$TMPDIR" || return  # Its logs and run files have dates.
    export GMX_NO_QUOTES=1
    gmx -quiet solvate -cs spc216 -box 2 2 2 -o water.gro &>log
    printf '%s\n' '#include "oplsaa.ff/forcefield.itp"' '#include "oplsaa.ff/spc.itp"' '[system]' water \
        '[molecules]' "SOL $(grep -c OW water.gro)" >topol.top
    printf '%s\n' nsteps=20 coulombtype=PME rcoulomb=0.8 rvdw=0.8 ld-seed=1 >grompp.mdp
    gmx -quiet grompp -c water.gro &>log
    # After the last step come only times, and advice that depends on them.
    gmx -quiet mdrun -ntmpi 1 -ntomp 2 -pin off -reprod -c "$here/final.gro" 2>&1 | sed '/^Writing final/,$d' >&2
}

# Keeps Open MPI to shared memory and the loopback interface, and lets it run as root and on one CPU.
local_mpi() {
    export OMPI_MCA_{pml=ob1,btl=self\,vader,oob_tcp_if_include=lo,rmaps_base_oversubscribe=1,plm=isolated}
    export OMPI_MCA_{ess_singleton_isolated=1,hwloc_base_binding_policy=none} OMPI_ALLOW_RUN_AS_ROOT{,_CONFIRM}=1
}

add lammps lammps process=lmp
case_lammps() {
    local_mpi
    # Debian builds it without the OPENMP package, but the sums of long-range charges have parallel regions.
    lmp -log none -screen none <<'END'
atom_style charge
lattice fcc 0.8442
region box block 0 5 0 5 0 5
create_box 1 box
create_atoms 1 box
mass 1 1
set atom 1*250 charge 0.5
set atom 251*500 charge -0.5
velocity all create 3 87287
pair_style lj/cut/coul/long 2.5
pair_coeff 1 1 1 1
kspace_style pppm 1e-3
fix 1 all nve
run 20
write_dump all atom final.atoms
END
}

# Two ranks of a hybrid program, with mpirun itself preloaded.
add openmpi openmpi-bin libopenmpi-dev gcc iproute2 process=hybrid
case_openmpi() {
    local_mpi
    mpicc -fopenmp -x c - -o hybrid <<'END'
#include <mpi.h>
#include <stdio.h>
int main(void) {
    int level, rank, sum = 0, total;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#pragma omp parallel for reduction(+ : sum)
    for (int n = 0; n < 1000; ++n) sum += n + rank;
    MPI_Reduce(&sum, &total, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0) printf("%d\n", total);
    return MPI_Finalize();
}
END
    # mpirun listens on every address whatever it is told, so it gets a network that has only a loopback interface.
    unshare --net --map-root-user sh -c 'ip link set lo up && exec mpirun -n 2 ./hybrid'
}

# Programs with another allocator, which is preloaded after our library or before it

add primesieve primesieve-bin libtcmalloc-minimal4
case_primesieve() { LD_PRELOAD="${LD_PRELOAD:-} libtcmalloc_minimal.so.4" primesieve 1e9 --quiet --threads=2; }

add primecount primecount-bin libjemalloc2
case_primecount() {
    LD_PRELOAD="libjemalloc.so.2 ${LD_PRELOAD:-}" MALLOC_CONF=background_thread:true primecount 1e13 --threads=2
}

add stockfish stockfish libmimalloc2.0
case_stockfish() {
    printf '%s\n' 'setoption name Threads value 2' 'go perft 4' 'setoption name Threads value 1' quit |
        LD_PRELOAD="libmimalloc.so.2 ${LD_PRELOAD:-}" /usr/games/stockfish
}

# A program that a signal ends while its threads run

add sysbench sysbench
case_sysbench() {
    local threads=()
    sysbench cpu --threads=2 --rate=10 --time=30 --verbosity=2 run &
    until ((${#threads[@]} >= 4)); do  # The main thread, two workers, and one that sets the rate.
        kill -0 $!
        sleep 0.1
        threads=(/proc/$!/task/*)
    done
    kill $!
    wait $! || echo "status $?"
}
