# Writes the man page OUTPUT from SOURCE, with what `PROGRAM --help` prints: as it is for @HELP@,
# and as a list of flags for @OPTIONS@.
execute_process(COMMAND ${PROGRAM} --help OUTPUT_VARIABLE HELP ERROR_VARIABLE HELP
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE "\\" "\\e" HELP "${HELP}")
string(REPLACE "-" "\\-" HELP "${HELP}")
string(REGEX REPLACE "\n([.'])" "\n\\\\&\\1" HELP "${HELP}")

string(FIND "${HELP}" "\n  \\-" first_flag)
if(first_flag GREATER 0)
  string(SUBSTRING "${HELP}" ${first_flag} -1 OPTIONS)
  string(REGEX REPLACE "\n  (\\\\-[^ \n]*) +" "\n.TP\n.B \\1\n" OPTIONS "${OPTIONS}")
  string(REGEX REPLACE "\n +" "\n" OPTIONS "${OPTIONS}")
  string(REGEX REPLACE "\n\n+" "\n.PP\n" OPTIONS "${OPTIONS}")
  string(STRIP "${OPTIONS}" OPTIONS)
endif()
configure_file(${SOURCE} ${OUTPUT} @ONLY)
file(TOUCH ${OUTPUT})
