/* Puts a file, named from the project's root, into the program as a NUL-terminated string.
 * The compiler does not list it as a dependency: mk/ does. */
#ifndef SOM_CORE_EMBED_H
#define SOM_CORE_EMBED_H

#define SOM_EMBED(symbol, path)                                                                    \
  __asm__(".pushsection .rodata\n.global " #symbol "\n.hidden " #symbol "\n" #symbol ":\n"         \
          ".incbin \"" path "\"\n.byte 0\n.popsection");                                           \
  extern const char(symbol)[]

#endif
