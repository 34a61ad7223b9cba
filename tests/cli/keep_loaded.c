// For a sanitized tool. A graphics driver's memory would pass for a leak once the driver was unloaded.
__attribute__((visibility("default"))) int dlclose(void *library)
{
    (void)library;
    return 0;
}
