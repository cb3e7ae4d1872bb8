/* Draws a picture, then writes, reads and resizes it in memory with the stb image libraries.
 * Usage: stb [ROUNDS]; the work grows in step with ROUNDS. */
#ifndef WITH_SIMD
#define STBI_NO_SIMD
#endif
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image.h>
#include <stb/stb_image_resize.h>
#include <stb/stb_image_write.h>

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WIDTH = 160, HEIGHT = 120, CHANNELS = 3, PICTURE_BYTES = WIDTH * HEIGHT * CHANNELS };
typedef enum Format { PNG, JPEG, BMP, TGA, NUM_FORMATS } Format;

typedef struct File {
    uint8_t bytes[2 * PICTURE_BYTES];
    int size_bytes;
} File;

static uint32_t checksum(const uint8_t *bytes, int size_bytes)
{
    uint32_t sum = 2166136261U;
    for (int i = 0; i < size_bytes; i++)
        sum = (sum ^ bytes[i]) * 16777619U;
    return sum;
}

static void draw(uint8_t *pixel, int phase)
{
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            int across = x - WIDTH / 2;
            int down = y - HEIGHT / 2;
            *pixel++ = (uint8_t)((across * across + down * down) / 16 + phase);
            *pixel++ = (uint8_t)((x / 8 + y / 8) % 2 ? 230 : 2 * y);
            *pixel++ = (uint8_t)(x ^ y);
        }
    }
}

static void append(void *context, void *bytes, int size_bytes)
{
    File *file = context;
    if (size_bytes > (int)sizeof file->bytes - file->size_bytes)
        abort();
    memcpy(file->bytes + file->size_bytes, bytes, (size_t)size_bytes);
    file->size_bytes += size_bytes;
}

static int encode(File *file, Format format, const uint8_t *picture)
{
    file->size_bytes = 0;
    switch (format) {
    case PNG: return stbi_write_png_to_func(append, file, WIDTH, HEIGHT, CHANNELS, picture, 0);
    case JPEG: return stbi_write_jpg_to_func(append, file, WIDTH, HEIGHT, CHANNELS, picture, 85);
    case BMP: return stbi_write_bmp_to_func(append, file, WIDTH, HEIGHT, CHANNELS, picture);
    default: return stbi_write_tga_to_func(append, file, WIDTH, HEIGHT, CHANNELS, picture);
    }
}

static void write_and_read(Format format, const uint8_t *picture, int report)
{
    static const char *const names[NUM_FORMATS] = {"png", "jpeg", "bmp", "tga"};
    static File file;
    int width;
    int height;
    if (!encode(&file, format, picture))
        abort();
    uint8_t *read =
        stbi_load_from_memory(file.bytes, file.size_bytes, &width, &height, NULL, CHANNELS);
    if (!read)
        abort();
    if (report)
        printf("%s: %d bytes %08x, read as %dx%d %08x\n", names[format], file.size_bytes,
               checksum(file.bytes, file.size_bytes), width, height, checksum(read, PICTURE_BYTES));
    stbi_image_free(read);
}

static void resize(const uint8_t *picture, int width, int height, stbir_colorspace space,
                   int report)
{
    static uint8_t resized[4 * PICTURE_BYTES];
    if (!stbir_resize_uint8_generic(picture, WIDTH, HEIGHT, 0, resized, width, height, 0, CHANNELS,
                                    STBIR_ALPHA_CHANNEL_NONE, 0, STBIR_EDGE_REFLECT,
                                    STBIR_FILTER_DEFAULT, space, NULL))
        abort();
    if (report)
        printf("resized to %dx%d: %08x\n", width, height,
               checksum(resized, width * height * CHANNELS));
}

int main(int argc, char **argv)
{
    static uint8_t picture[PICTURE_BYTES];
    int rounds = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1;
    for (int round = 1; round <= rounds; round++) {
        draw(picture, round);
        for (Format format = PNG; format < NUM_FORMATS; format++)
            write_and_read(format, picture, round == rounds);
        resize(picture, 251, 199, STBIR_COLORSPACE_LINEAR, round == rounds);
        resize(picture, 67, 43, STBIR_COLORSPACE_SRGB, round == rounds);
    }
    return 0;
}
