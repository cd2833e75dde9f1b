from django.contrib.auth.decorators import login_required
from django.urls import include, path, re_path
from rest_framework.routers import DefaultRouter

from . import views
from .api import Elsewhere
from .views import Aliased as Renamed

router = DefaultRouter()
router.register("things", views.AlsoInRouter)

urlpatterns = [
    path("a/<slug:name>/", views.by_slug),
    path("b/<int:pk>/", views.decorated),
    path("c/<str:name>/", views.decorated_text),
    re_path(r"^d/(?P<year>[0-9]{4})/(?P<rest>.+)/$", views.by_year),
    re_path("^e/(?P<word>\\S+)/$", views.by_word),
    path("f/<int:pk>/<slug:tag>/<name>/", login_required(views.Detail.as_view())),
    path("g/<int:pk>/", views.TwoRoutes.as_view()),
    path("h/<pk>/", views.TwoRoutes.as_view()),
    path("i/<int:pk>/", views.Base.as_view()),
    path("j/<str:pk>/", views.Heir.as_view()),
    path("k/<int:pk>/", views.AlsoInRouter.as_view({"get": "retrieve"})),
    path("l/<int:pk>/", views.also_called),
    path("m/<int:pk>/", views.called_with_number),
    path("n/<int:pk>/", views.Aliased.as_view()),
    path("o/<path:pk>/", Renamed.as_view()),
    path("p/<int:pk>/", include([path("<name>/", views.Nested.as_view())])),
    path("r/<int:pk>/", views.Delegating.as_view()),
    path("s/<int:pk>/", views.ChangesParts.as_view()),
    path("t/<int:pk>/", views.ChangesKeywords.as_view()),
    path("u/<int:pk>/", views.PassesOn.as_view()),
    path("v/<int:pk>/", views.Offered.as_view()),
    path("w/<pk>/", Elsewhere.as_view()),
    path("q/", views.caller),
]
