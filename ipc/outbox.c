#include "ipc/outbox.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

/* How many of `length` bytes from `offset` lie before the end of the ring. */
static size_t before_wrap(size_t offset, size_t length)
{
    return length < OUTBOX_SIZE - offset ? length : OUTBOX_SIZE - offset;
}

bool outbox_put(struct outbox *outbox, const struct wire_header *record, size_t keep_free)
{
    const size_t size = record->size;
    const size_t end = (outbox->start + outbox->length) % OUTBOX_SIZE;
    const size_t first = before_wrap(end, size);

    if (outbox->length + size + keep_free > OUTBOX_SIZE)
        return false;
    memcpy(outbox->bytes + end, record, first);
    if (first < size)
        memcpy(outbox->bytes, (const uint8_t *)record + first, size - first);
    outbox->length += size;
    return true;
}

static void peek(const struct outbox *outbox, size_t from_start, void *bytes, size_t size)
{
    const size_t offset = (outbox->start + from_start) % OUTBOX_SIZE;
    const size_t first = before_wrap(offset, size);

    memcpy(mempcpy(bytes, outbox->bytes + offset, first), outbox->bytes, size - first);
}

static void remove_sent(struct outbox *outbox, size_t sent)
{
    size_t next = outbox->rest;

    for (struct wire_header header; next < sent; next += header.size)
        peek(outbox, next, &header, sizeof header);
    outbox->rest = next - sent;
    outbox->start = (outbox->start + sent) % OUTBOX_SIZE;
    outbox->length -= sent;
}

bool outbox_send(struct outbox *outbox, int fd)
{
    const size_t first = before_wrap(outbox->start, outbox->length);
    struct iovec parts[] = {{outbox->bytes + outbox->start, first},
                            {outbox->bytes, outbox->length - first}};
    const struct msghdr message = {.msg_iov = parts, .msg_iovlen = 2};
    const ssize_t sent = sendmsg(fd, &message, MSG_DONTWAIT | MSG_NOSIGNAL);

    if (sent < 0)
        return errno == EAGAIN || errno == EINTR || errno == ENOBUFS || errno == ENOMEM;
    if ((size_t)sent == outbox->length)
        outbox_clear(outbox);
    else
        remove_sent(outbox, (size_t)sent);
    return true;
}

void outbox_keep_ends(struct outbox *outbox)
{
    const size_t length = outbox->length;
    struct wire_end end;

    outbox->length = outbox->rest;
    for (size_t next = outbox->rest; next < length; next += end.header.size) {
        peek(outbox, next, &end, sizeof end);
        if (end.header.type == WIRE_END)
            outbox_put(outbox, &end.header, 0);
    }
}

void outbox_clear(struct outbox *outbox)
{
    outbox->start = 0;
    outbox->length = 0;
    outbox->rest = 0;
}
