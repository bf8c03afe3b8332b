"""Files kept in the database, so that machines that share it need no disk in common."""

from django.db import models


class FileChunk(models.Model):
    name = models.CharField(max_length=200)
    offset = models.PositiveBigIntegerField()
    content = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["name", "offset"], name="one_chunk_per_offset")]

    def __str__(self) -> str:
        return f"{self.name} from byte {self.offset}"
