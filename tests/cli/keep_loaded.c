// Keeps libraries loaded in a sanitized tool. leaks.txt could not name a graphics driver that was unloaded.
__attribute__((visibility("default"))) int dlclose(void *library)
{
    (void)library;
    return 0;
}
