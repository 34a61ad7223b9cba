# cmake -DTOOL=... -DPAGE=... -P manual.cmake writes the manual page from the tool's own help.
function(ask result)
  execute_process(COMMAND ${TOOL} ${ARGN} OUTPUT_VARIABLE text OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

function(add_verbatim text)
  string(REPLACE "\\" "\\e" text "${text}")
  string(REPLACE "-" "\\-" text "${text}")
  string(REGEX REPLACE "\n([.'])" "\n\\\\&\\1" text "${text}")
  file(APPEND ${PAGE} ".nf\n${text}\n.fi\n")
endfunction()

ask(version --version)
ask(overview --help)
file(WRITE ${PAGE} ".TH SUNDER 1 \"\" \"${version}\"
.SH NAME
sunder \\- fracture models, rig characters for damage, and try them out
.SH SYNOPSIS
")
add_verbatim("${overview}")
file(APPEND ${PAGE} ".SH VERBS\n")
string(REGEX MATCHALL "\n  [a-z]+" verbs "${overview}")
foreach(verb IN LISTS verbs)
  string(STRIP ${verb} verb)
  ask(help ${verb} --help)
  file(APPEND ${PAGE} ".SS ${verb}\n")
  add_verbatim("${help}")
endforeach()
file(APPEND ${PAGE} ".SH EXIT STATUS
0 is success, 1 a problem with the input, and 2 wrong usage.
A failure leaves the old output whole.
.SH SEE ALSO
The manual in share/doc/sunder, under the same prefix as this page.
")
