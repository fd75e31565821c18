# Bash completion for likwid-auto-report.
_likwid_auto_report() {
    local word=${COMP_WORDS[COMP_CWORD]} choices
    COMPREPLY=()
    # How the help is laid out depends on the version of CLI11.
    case ${COMP_WORDS[COMP_CWORD - 1]} in
        -s | --sort) choices=$("$1" --help | tr -s ' \n' ' ' | sed 's/.*--sort KEY//; s/ or a metric.*//; s/,//g') ;;
        --kind) choices=$("$1" --help | tr -s ' \n' ' ' | sed 's/.*--kind KIND[ .]*Only//; s/ regions.*//; s/,\| or//g') ;;
        *)
            [[ $word == -* ]] || return 0 # Bash then completes file names.
            choices=$("$1" --help | sed -n 's/^  *\(-., *\)\{0,1\}\(--[a-z-]*\).*/\2/p')
            ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _likwid_auto_report likwid-auto-report
