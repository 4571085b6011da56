/* The terminal emulator, on whatever a box may write. It keeps its screens, so each input meets those before.
 */
#include "../../src/screen/emulator/painter.h"
#include "../../src/screen/emulator/transcript.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct transcript transcript;
	static struct painter painter;
	static struct buf text, drawing;

	if (!transcript.out) {
		transcript_init(&transcript, 3, &text);
		painter_init(&painter, 4, 5);
	}
	emulator_write(&transcript.emulator, (const char *)data, size);
	transcript_tick(&transcript);
	array_each (byte, text.data, text.length)
		REQUIRE((unsigned char)*byte >= ' ' || *byte == '\n');
	painter_write(&painter, (const char *)data, size);
	painter_finish(&painter, 2 + (int)(size % 5), 2 + (int)(size % 7), &drawing);
	buf_clear(&text);
	buf_clear(&drawing);
	return 0;
}
