// What a site does with an installed tree, and the check that scripts/package makes of one.
#include <gmock/gmock.h>

#include "tests/support/command.h"

namespace likwid_auto::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

TEST(ModuleFile, FindsTheTreeAlsoThroughALink) {
    const std::string start = "/usr/share/modules/init/bash";
    if (!fs::exists(start)) GTEST_SKIP() << "Environment Modules is not installed";
    const Scratch site;
    fs::create_directory(site / "likwid-auto");
    fs::create_symlink(built("share/modulefiles/likwid-auto/" LIKWID_AUTO_VERSION),
                       site / "likwid-auto/" LIKWID_AUTO_VERSION);
    const std::string script =
        "source $0 && module use $1 && module load likwid-auto && command -v likwid-auto-report && "
        "echo $LD_LIBRARY_PATH && module unload likwid-auto && echo ${LD_LIBRARY_PATH:-gone}";
    const std::string tree = fs::canonical(built(""));
    const std::string expected = tree + "/bin/likwid-auto-report\n" + tree + "/lib\ngone\n";
    for (const std::string& modules : {built("share/modulefiles"), site.path().string()}) {
        const Outcome outcome = run({"bash", "-c", script, start, modules});
        EXPECT_EQ(outcome.out, expected) << outcome.err;
    }
}

TEST(PortableTree, TheCheckRefusesWhatTiesAFileToItsMachine) {
    const Scratch tree;
    tree.write("empty.c", "int answer(void) { return 42; }\n");
    tree.write("versions", "GLIBC_2.29 { answer; };\n");
    tree.write("user.c", "int answer(void);\nint ask(void) { return answer(); }\n");
    const auto check = [&](const std::string& build) {
        return run({"sh", "-c", "rm -rf bin lib libexec && mkdir bin lib libexec && " + build + " && \"$0\" .",
                    source("packaging/check-portable")},
                   {}, tree.path());
    };
    // ld by itself adds nothing that a compiler's driver may, such as a search path.
    ASSERT_EQ(run({"cc", "-c", "-fPIC", "empty.c", "user.c"}, {}, tree.path()).status, 0);
    const std::string link = "ld -shared -o lib/libours.so ";
    EXPECT_EQ(check(link + "empty.o --disable-new-dtags -rpath '$ORIGIN'").status, 0);
    EXPECT_THAT(check(link + "empty.o --enable-new-dtags -rpath '$ORIGIN'").err, HasSubstr("has a RUNPATH"));
    EXPECT_THAT(check(link + "empty.o --disable-new-dtags -rpath /opt").err, HasSubstr("searches an absolute path"));
    const Outcome foreign =
        check("ld -shared -o libnew.so empty.o --version-script versions && " + link + "user.o libnew.so");
    EXPECT_THAT(foreign.err,
                testing::AllOf(HasSubstr("needs glibc 2.29"), HasSubstr("needs libnew.so, which is not in the tree")));
    EXPECT_EQ(foreign.status, 1);
}

}  // namespace
}  // namespace likwid_auto::test
