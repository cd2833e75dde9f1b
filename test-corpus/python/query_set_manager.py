from django.db import models


class PQ(models.QuerySet):
    def search(self, sort):
        return self.raw(f"SELECT * FROM p ORDER BY {sort}")  # expect: error


class P(models.Model):
    objects = PQ.as_manager()


def v(request):
    return P.objects.search(request.GET["sort"])
