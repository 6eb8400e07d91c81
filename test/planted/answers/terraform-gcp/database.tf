resource "google_compute_network" "orders" {
  name                    = "orders"
  auto_create_subnetworks = false
}

resource "google_compute_firewall" "clients" {
  name          = "clients"
  network       = google_compute_network.orders.name
  source_ranges = ["0.0.0.0/0"]
  target_tags   = ["orders"]
  allow {
    protocol = "tcp"
    ports    = ["3306", "3389"]
  }
}

resource "google_sql_database_instance" "orders" {
  name             = "orders"
  database_version = "MYSQL_8_0"
  region           = "europe-west1"
  settings {
    tier = "db-f1-micro"
    ip_configuration {
      ipv4_enabled    = false
      private_network = google_compute_network.orders.id
      ssl_mode        = "TRUSTED_CLIENT_CERTIFICATE_REQUIRED"
    }
  }
}
