from django.db import connection

from rest_framework import serializers
from rest_framework.views import APIView


class Q(serializers.Serializer):
    sort = serializers.CharField()


class V(APIView):
    def get(self, request):
        s = Q(data=request.query_params)
        s.is_valid(raise_exception=True)
        connection.cursor().execute(f"SELECT * FROM t ORDER BY {s.validated_data['sort']}")  # expect: error
