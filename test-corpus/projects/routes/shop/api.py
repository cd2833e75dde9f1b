from .views import Offered as Elsewhere
