# Completes the verbs, options and choices of sunder, which it reads from the tool's own help.
_sunder() {
    local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} choices="" help
    if [ "$COMP_CWORD" = 1 ]; then
        choices="--help --version $("$1" --help | sed -nE 's/^  ([a-z]+) .*/\1/p')"
    else
        help=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null)
        if [[ $word == -* ]]; then
            choices="--help $(grep -oE -- '(^| )(--[a-z][a-z-]*|-o)\b' <<<"$help" | sort -u)"
        elif [[ $previous =~ ^--[a-z-]+$ ]]; then
            choices=$(sed -nE "s/^  $previous ([a-z]+(\|[a-z]+)+).*/\1/p
                s/^  $previous [A-Z,.]+ +([a-z]+(, [a-z]+)+( or [a-z]+)?).*/\1/p" <<<"$help" | sed -E 's/\||, | or / /g')
        fi
        [[ -n $choices || ${COMP_WORDS[1]} != demo || $COMP_CWORD != 2 ]] ||
            choices=$(sed -nE 's/^  ([a-z]+) .*/\1/p' <<<"$help")
    fi
    # With no match, the shell completes a file's name.
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _sunder sunder
